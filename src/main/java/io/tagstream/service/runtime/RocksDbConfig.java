package io.tagstream.service.runtime;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.Options;

/**
 * Gives the stores small write buffers, so that they flush sooner. Kafka Streams turns off the
 * write-ahead log, so after a crash a buffer's content must be restored from the changelog. RocksDB
 * also frees deleted records only once it has several files to compact. Public because Kafka
 * Streams instantiates it.
 */
public final class RocksDbConfig implements RocksDBConfigSetter {
  private static final long WRITE_BUFFER_BYTES = 4 << 20;

  /** Twice RocksDB's default, at which a store of such small files is rewritten over and over. */
  private static final int FILES_TO_COMPACT = 8;

  @Override
  public void setConfig(String store, Options options, Map<String, Object> configs) {
    options.setWriteBufferSize(WRITE_BUFFER_BYTES);
    options.setLevel0FileNumCompactionTrigger(FILES_TO_COMPACT);
  }

  @Override
  public void close(String store, Options options) {}
}
