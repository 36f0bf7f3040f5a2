package io.tagstream.service.runtime;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.Options;

/**
 * Has the stores write to disk sooner. Kafka Streams keeps no write-ahead log, so a crash costs
 * reading again all that was in a buffer, and RocksDB frees deleted records only once it has
 * several files to merge. Public for Kafka Streams alone, which creates it by name.
 */
public final class RocksDbConfig implements RocksDBConfigSetter {
  private static final long WRITE_BUFFER_BYTES = 4 << 20;

  @Override
  public void setConfig(String store, Options options, Map<String, Object> configs) {
    options.setWriteBufferSize(WRITE_BUFFER_BYTES);
  }

  @Override
  public void close(String store, Options options) {}
}
