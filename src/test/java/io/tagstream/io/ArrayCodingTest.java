package io.tagstream.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tagstream.data.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;

/** Holds the array encoder and decoder to Avro's own. */
class ArrayCodingTest {
  private static byte[] written(boolean inBlocks, Binary.Writing writing) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Encoder out =
        inBlocks
            ? new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(bytes, null)
            : EncoderFactory.get().binaryEncoder(bytes, null);
    writing.to(out);
    out.flush();
    return bytes.toByteArray();
  }

  @Test
  void everyReleasedSchemaIsWrittenAndReadAsAvroDoes() throws IOException {
    for (Schema schema : ReleasedSchemas.all().values()) {
      for (Object datum : new RandomData(schema, 2, 7)) {
        Binary.Writing writing = out -> new GenericDatumWriter<>(schema).write(datum, out);
        assertThat(Binary.bytes(writing)).isEqualTo(written(false, writing));
        for (byte[] bytes : List.of(written(false, writing), written(true, writing))) {
          GenericDatumReader<Object> reader = new GenericDatumReader<>(schema);
          Object expected = Binary.read(bytes, in -> reader.read(null, in));
          ArrayDecoder reading = new ArrayDecoder(bytes, 0, bytes.length);
          ArrayDecoder skipping = new ArrayDecoder(bytes, 0, bytes.length);
          assertThat(reader.read(null, reading)).isEqualTo(expected);
          GenericDatumReader.skip(schema, skipping);
          assertThat(List.of(reading, skipping)).allMatch(ArrayDecoder::isEnd);
          assertThatThrownBy(() -> reader.read(null, new ArrayDecoder(bytes, 0, bytes.length - 1)))
              .isInstanceOf(IOException.class);
        }
      }
    }
  }

  @Test
  void stringsOfAnyLengthAndScriptKeepTheirBytes() throws IOException {
    for (String unit : List.of("a", "é", "\u0100", "語", "😀", "\uD83D")) {
      for (int length : new int[] {0, 1, 63, 64, 1013, 1014, 1015, 1024, 70_000}) {
        String text = "x" + unit.repeat(length);
        Binary.Writing writing =
            out -> {
              out.writeString(text);
              out.writeLong(Long.MIN_VALUE);
            };
        byte[] bytes = Binary.bytes(writing, written(false, writing).length);
        assertThat(bytes).isEqualTo(written(false, writing));
        ArrayDecoder in = new ArrayDecoder(bytes, 0, bytes.length);
        assertThat(in.readString()).isEqualTo(new String(text.getBytes(UTF_8), UTF_8));
        assertThat(in.readLong()).isEqualTo(Long.MIN_VALUE);
        assertThatThrownBy(() -> Binary.bytes(writing, bytes.length - 1))
            .isInstanceOf(Refusal.class);
      }
    }
  }

  @Test
  void aCountBeyondTheBytesThatFollowIsRefused() {
    for (long count : new long[] {3, Integer.MAX_VALUE, Long.MIN_VALUE}) {
      byte[] bytes =
          Binary.bytes(
              out -> {
                out.writeLong(count);
                out.writeFixed(new byte[2]);
              });
      assertThatThrownBy(() -> new ArrayDecoder(bytes, 0, bytes.length).readArrayStart())
          .isInstanceOf(IOException.class);
      assertThatThrownBy(() -> new ArrayDecoder(bytes, 0, bytes.length).readString())
          .isInstanceOf(IOException.class);
    }
  }
}
