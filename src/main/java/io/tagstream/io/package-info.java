/** Reads and writes records as Avro and plain JSON, and stored formats as checksummed bytes. */
@NullMarked
package io.tagstream.io;

import org.jspecify.annotations.NullMarked;
