/** Opens a corpus file, detects its format, and reads it one sequence at a time. */
@NullMarked
package io.tagstream.io.corpus;

import org.jspecify.annotations.NullMarked;
