package io.tagstream.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.data.Refusal;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * The wrapping of a stored format: a magic word and a version, then blocks of {@code length, bytes,
 * CRC-32C of all so far}, ending with an empty block. A block is checked before it is parsed.
 */
public record Envelope(String what, String magic, int version) {
  private static final int BLOCK_BYTES = 1 << 16;

  /** Reads something from a decoder. */
  public interface Reading<T> {
    T from(BinaryDecoder in) throws IOException;
  }

  public void write(OutputStream stream, Binary.Writing content) throws IOException {
    DataOutputStream out = new DataOutputStream(stream);
    out.write(magic.getBytes(UTF_8));
    out.writeInt(version);
    BlockWriter blocks = new BlockWriter(out);
    Encoder encoder =
        new EncoderFactory().configureBufferSize(BLOCK_BYTES / 8).binaryEncoder(blocks, null);
    content.to(encoder);
    encoder.flush();
    blocks.writeBlock(new byte[0], 0, 0);
    out.flush();
  }

  /** Refuses bytes that are damaged, of another kind, or of a later version. */
  public <T> T read(InputStream stream, Reading<T> content) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    if (!Arrays.equals(in.readNBytes(magic.length()), magic.getBytes(UTF_8))) {
      throw new Refusal("not a tagstream " + what);
    }
    try {
      int found = in.readInt();
      if (found != version) {
        throw new Refusal(
            "the "
                + what
                + " has format version "
                + found
                + " and this release reads "
                + version
                + "; it is damaged or from a later release");
      }
      BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new BlockReader(in), null);
      T read = content.from(decoder);
      if (!decoder.isEnd() || in.read() >= 0) {
        throw damaged("bytes follow its end");
      }
      return read;
    } catch (EOFException e) {
      throw damaged("it is cut short");
    } catch (AvroRuntimeException | IndexOutOfBoundsException | InvalidNumberEncodingException e) {
      throw damaged("its content is malformed");
    }
  }

  /** Checks the bytes without parsing them. */
  public void verify(InputStream stream) throws IOException {
    read(stream, in -> in.inputStream().transferTo(OutputStream.nullOutputStream()));
  }

  private Refusal damaged(String how) {
    return new Refusal("the " + what + " is damaged: " + how);
  }

  private static final class BlockWriter extends OutputStream {
    private final DataOutputStream out;
    private final CRC32C crc = new CRC32C();

    BlockWriter(DataOutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
      writeBlock(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
      for (int done = 0; done < length; done += BLOCK_BYTES) {
        writeBlock(bytes, start + done, Math.min(BLOCK_BYTES, length - done));
      }
    }

    void writeBlock(byte[] bytes, int start, int length) throws IOException {
      crc.update(bytes, start, length);
      out.writeInt(length);
      out.write(bytes, start, length);
      out.writeInt((int) crc.getValue());
    }
  }

  private final class BlockReader extends InputStream {
    private final DataInputStream in;
    private final CRC32C crc = new CRC32C();
    private ByteArrayInputStream block = new ByteArrayInputStream(new byte[0]);
    private boolean ended;

    BlockReader(DataInputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      return current().read();
    }

    @Override
    public int read(byte[] bytes, int start, int length) throws IOException {
      return current().read(bytes, start, length);
    }

    private InputStream current() throws IOException {
      if (block.available() == 0 && !ended) {
        try {
          byte[] bytes = new byte[Objects.checkIndex(in.readInt(), BLOCK_BYTES + 1)];
          in.readFully(bytes);
          crc.update(bytes);
          if (in.readInt() != (int) crc.getValue()) {
            throw damaged("a checksum does not match");
          }
          block = new ByteArrayInputStream(bytes);
          ended = bytes.length == 0;
        } catch (EOFException e) {
          // Avro's decoder would take this for the proper end.
          throw damaged("it is cut short");
        }
      }
      return block;
    }
  }
}
