/** Internal. The two topologies and their thin processors; they can be built without a broker. */
package io.tagstream.streams;
