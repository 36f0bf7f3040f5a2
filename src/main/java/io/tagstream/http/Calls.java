package io.tagstream.http;

import io.javalin.http.ContentTooLargeResponse;
import io.javalin.http.Context;
import io.javalin.http.ServiceUnavailableResponse;
import io.tagstream.data.Limits;
import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.io.JsonWriter;
import io.tagstream.service.client.Connection;
import io.tagstream.service.runtime.Service;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What every route does with its request and response. */
final class Calls {
  private Calls() {}

  /** Counted as it is read, since a chunked body does not say its length. */
  static byte[] body(Context call) throws IOException {
    if (call.req().getContentLengthLong() <= Limits.RECORD_BYTES) {
      byte[] body = call.bodyInputStream().readNBytes(Limits.RECORD_BYTES + 1);
      if (body.length <= Limits.RECORD_BYTES) {
        return body;
      }
    }
    throw new ContentTooLargeResponse("the body is over " + Limits.RECORD_BYTES + " bytes");
  }

  static String model(Context call) {
    return ModelName.of(call.pathParam("name"));
  }

  static Connection connection(Service service) {
    Connection connection = service.connection();
    if (connection == null) {
      throw new ServiceUnavailableResponse("the service is starting; ask again");
    }
    return connection;
  }

  /** Waits for the brokers. Their failure is not the caller's mistake. */
  static void flush(Connection connection) {
    try {
      connection.flush();
    } catch (Refusal undelivered) {
      throw new ServiceUnavailableResponse(undelivered.reason());
    }
  }

  static void json(Context call, Object value) {
    call.contentType("application/json").result(JsonWriter.writeLines(List.of(value)));
  }

  static void fail(Context call, int status, @Nullable String cause) {
    json(call.status(status), Map.of("status", "error", "error", String.valueOf(cause)));
  }
}
