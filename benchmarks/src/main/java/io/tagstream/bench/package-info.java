/** The JVM side of the benchmarks: processes that measure on the Python driver's command. */
package io.tagstream.bench;
