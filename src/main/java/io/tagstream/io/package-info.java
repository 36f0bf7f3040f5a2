/** Internal. Records as Avro and as plain JSON, and checked byte streams. */
package io.tagstream.io;
