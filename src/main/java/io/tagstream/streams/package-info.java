package io.tagstream.streams;

/** Internal. The two topologies and their thin processors; they can be built without a broker. */
