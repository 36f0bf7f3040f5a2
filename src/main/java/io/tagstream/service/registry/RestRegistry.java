package io.tagstream.service.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tagstream.data.Limits;
import io.tagstream.data.Refusal;
import io.tagstream.io.DocumentCodec;
import io.tagstream.io.SchemaRegistry;
import io.tagstream.model.settings.Setting;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLContext;
import org.apache.avro.Schema;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A schema registry behind Confluent's REST API, set up by the properties of Confluent's clients.
 */
public final class RestRegistry implements SchemaRegistry, Closeable {
  private static final String PREFIX = "schema.registry.";
  private static final String URL = PREFIX + "url";
  private static final String USER_INFO = "basic.auth.user.info";
  private static final String TOKEN = "bearer.auth.token";
  private static final String AUTO_REGISTER = "auto.register.schemas";
  public static final List<String> PROPERTIES = List.of(URL, USER_INFO, TOKEN, AUTO_REGISTER);

  private static final Logger LOG = LoggerFactory.getLogger(RestRegistry.class);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration RETRY_BACKOFF = Duration.ofSeconds(1);
  private static final int RETRIES_PER_WARNING = 30;
  private static final int MAX_REFERENCES = 1_000;

  private record Subject(String name, Schema schema) {}

  private final List<String> addresses = new ArrayList<>();
  private final HttpClient client;
  private final boolean autoRegister;
  private final Map<Integer, Optional<Schema>> schemas = new ConcurrentHashMap<>();
  private final Map<Subject, Integer> ids = new ConcurrentHashMap<>();
  private @Nullable String authorization;
  private volatile boolean closed;

  /** Null unless the properties name a registry. */
  public static @Nullable RestRegistry of(Map<String, String> properties) {
    String urls = properties.getOrDefault(URL, "");
    return urls.isEmpty() ? null : new RestRegistry(urls, properties);
  }

  private RestRegistry(String urls, Map<String, String> properties) {
    Map<String, String> given = new HashMap<>();
    properties.forEach((name, value) -> given.put(name.replace(PREFIX, ""), value));
    for (String url : urls.split(",")) {
      URI address = parse(url.strip());
      given.computeIfAbsent(USER_INFO, unused -> address.getUserInfo());
      addresses.add(
          address.getScheme()
              + "://"
              + address.getRawAuthority().replaceFirst(".*@", "")
              + address.getRawPath().replaceFirst("/+$", ""));
    }
    String user = given.get(USER_INFO);
    if (given.containsKey(TOKEN)) {
      if (!given.get(TOKEN).matches("\\p{Graph}+")) {
        throw new Refusal("Kafka property " + TOKEN + " must be printable ASCII without spaces");
      }
      authorization = "Bearer " + given.get(TOKEN);
    } else if (user != null) {
      authorization = "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8));
    }
    autoRegister =
        Boolean.parseBoolean(
            Setting.choice(AUTO_REGISTER, List.of("true", "false"))
                .check(given.getOrDefault(AUTO_REGISTER, "true")));
    client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .sslContext(tls(given))
            .build();
  }

  private static URI parse(String url) {
    Refusal invalid =
        new Refusal(
            "Kafka property "
                + URL
                + " must be http:// or https:// addresses, with commas between");
    try {
      URI address = URI.create(url);
      if (address.getHost() == null || !String.valueOf(address.getScheme()).matches("https?")) {
        throw invalid;
      }
      return address;
    } catch (IllegalArgumentException e) {
      throw invalid;
    }
  }

  private static SSLContext tls(Map<String, String> given) {
    try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
      factory.configure(
          new AbstractConfig(new ConfigDef().withClientSslSupport(), given, false).values());
      return factory.sslContext();
    }
  }

  /**
   * Throws if the registry rejects the credentials. An outage is only logged, since it may pass.
   */
  public void checkAccess() {
    try {
      if (send(addresses.get(0), "/schemas/types", null).statusCode() == 401) {
        throw new Refusal(
            "the schema registry at "
                + addresses.get(0)
                + " refuses the credentials; check "
                + USER_INFO
                + " or "
                + TOKEN);
      }
    } catch (IOException e) {
      LOG.warn("The schema registry at {} does not answer: {}", addresses.get(0), e.toString());
    }
  }

  @Override
  public @Nullable Schema schema(int id) {
    Optional<Schema> known = schemas.get(id);
    if (known == null) {
      JsonNode found = requestWithRetries("/schemas/ids/" + id, null, "schema " + id, false);
      String type = found.path("schemaType").asText("AVRO");
      if (!type.equals("AVRO") && !type.equals("JSON")) {
        throw new Refusal(
            "schema " + id + " is " + Refusal.quote(type) + "; only Avro and JSON are read");
      }
      Schema.Parser parser = DocumentCodec.lenientParser();
      known =
          type.equals("JSON")
              ? Optional.empty()
              : Optional.of(parse(found, parser, new HashSet<>()));
      schemas.put(id, known);
    }
    return known.orElse(null);
  }

  /** Parses a schema, after the schemas that it refers to. */
  private Schema parse(JsonNode found, Schema.Parser parser, Set<String> seen) {
    for (JsonNode reference : found.path("references")) {
      String path =
          subject(reference.path("subject").asText())
              + "/versions/"
              + reference.path("version").asInt();
      if (seen.add(path)) {
        Limits.check(seen.size(), MAX_REFERENCES, "references in a schema");
        parse(requestWithRetries(path, null, "a referenced schema", false), parser, seen);
      }
    }
    try {
      return parser.parse(found.path("schema").asText());
    } catch (RuntimeException e) {
      throw new Refusal(
          "the registry's schema is not valid Avro: "
              + Refusal.quote(String.valueOf(e.getMessage())));
    }
  }

  /**
   * Retries until the registry accepts the schema, because a rejection is not the fault of any
   * record.
   */
  @Override
  public int id(String topic, Schema schema) {
    return id(topic, schema, true);
  }

  /** Registers a schema, and throws if the registry rejects it. */
  public void register(String topic, Schema schema) {
    id(topic, schema, false);
  }

  private int id(String topic, Schema schema, boolean retryRefusals) {
    Subject subject = new Subject(topic + "-value", schema);
    Integer id = ids.get(subject);
    if (id == null) {
      // Removes the Java code generator's hints, so that the text matches the files in schemas/.
      String text =
          schema
              .toString()
              .replace(",\"avro.java.string\":\"String\"", "")
              .replace("{\"type\":\"string\"}", "\"string\"");
      String body = JSON.createObjectNode().put("schema", text).toString();
      id =
          requestWithRetries(
                  subject(subject.name) + (autoRegister ? "/versions" : ""),
                  body,
                  schema.getName() + " under subject " + subject.name,
                  retryRefusals)
              .path("id")
              .asInt();
      ids.put(subject, id);
    }
    return id;
  }

  private static String subject(String name) {
    return "/subjects/" + URLEncoder.encode(name, UTF_8).replace("+", "%20");
  }

  /**
   * Retries until the registry itself answers. Any other response, such as a proxy's error page,
   * counts as an outage.
   */
  private JsonNode requestWithRetries(
      String path, @Nullable String body, String what, boolean retryRefusals) {
    for (int tries = 0; ; tries++) {
      String address = addresses.get(tries % addresses.size());
      String problem;
      try {
        HttpResponse<byte[]> response = send(address, path, body);
        problem = "status " + response.statusCode();
        JsonNode answer = read(response);
        if (response.statusCode() == 200 && answer.has(body == null ? "schema" : "id")) {
          if (tries > 0) {
            LOG.info("The schema registry answers again");
          }
          return answer;
        }
        problem += " " + Refusal.printable(answer.path("message").asText());
        if (!retryRefusals
            && isPermanentError(response.statusCode(), answer.path("error_code").asInt())) {
          throw new Refusal("the schema registry refuses " + what + ": " + problem);
        }
      } catch (IOException e) {
        problem = e.toString();
      }
      if (tries % RETRIES_PER_WARNING == 0) {
        LOG.warn(
            "Work that needs {} is paused: the schema registry at {} gives {}",
            what,
            address,
            problem);
      }
      if ((tries + 1) % addresses.size() == 0) {
        LockSupport.parkNanos(RETRY_BACKOFF.toNanos());
      }
    }
  }

  /** No such subject, version or schema; an incompatible schema; an invalid one or version. */
  private static boolean isPermanentError(int status, int code) {
    return (code >= 40_401 && code <= 40_403)
        || (code > 0 && status == 409)
        || code == 42_201
        || code == 42_202;
  }

  private static JsonNode read(HttpResponse<byte[]> response) {
    try {
      return JSON.readTree(response.body());
    } catch (IOException notJson) {
      return JSON.missingNode();
    }
  }

  private HttpResponse<byte[]> send(String address, String path, @Nullable String body)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(address + path)).header("Accept", MEDIA_TYPE);
    if (authorization != null) {
      request.header("Authorization", authorization);
    }
    if (body != null) {
      request.header("Content-Type", MEDIA_TYPE).POST(HttpRequest.BodyPublishers.ofString(body));
    }
    if (closed) {
      throw new CancellationException("closed while waiting for the schema registry");
    }
    // HttpRequest's own timeout covers only the headers, and not the body.
    CompletableFuture<HttpResponse<byte[]>> response =
        client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    try {
      return response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      response.cancel(true);
      throw new IOException(requireNonNullElse(e.getCause(), e).toString(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
