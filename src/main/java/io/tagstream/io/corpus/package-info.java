/** Internal. Corpus files as users have them, read one sequence at a time. */
package io.tagstream.io.corpus;
