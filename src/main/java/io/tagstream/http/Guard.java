package io.tagstream.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.UnauthorizedResponse;
import io.tagstream.data.Refusal;
import io.tagstream.service.config.Config;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.MessageDigest;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps out other sites' pages, names that merely resolve to this machine, and those without the
 * token.
 */
final class Guard {
  static final String ASSETS = "/assets";

  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
  private static final Pattern ADDRESS =
      Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+]");

  /** These hold nothing of the user's: probes, and the page that asks for the token. */
  private static final Pattern OPEN =
      Pattern.compile("/|/health/(live|ready)|" + ASSETS + "/[\\w.-]+");

  private final boolean local;
  private final String token;
  private final Set<String> hosts = new HashSet<>();

  Guard(Config config, InetAddress listening) throws UnknownHostException {
    local = listening.isLoopbackAddress();
    token = config.text("http-token");
    if (!local && token.isEmpty()) {
      throw new Refusal(
          "HTTP on "
              + config.text("http-listen")
              + " is not on loopback, so it needs a token; set TAGSTREAM_HTTP_TOKEN");
    }
    Stream.of(config.text("http-hosts").split(","))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .forEach(this::allow);
    allow(
        listening.isAnyLocalAddress()
            ? InetAddress.getLocalHost().getHostName()
            : config.text("http-listen"));
  }

  private void allow(String host) {
    hosts.add(host.toLowerCase(Locale.ROOT));
  }

  void check(Context call) {
    call.header(
            "Content-Security-Policy",
            "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
        .header("X-Content-Type-Options", "nosniff")
        .header("Cache-Control", "no-store");
    String authority = requireNonNullElse(call.header("Host"), "").toLowerCase(Locale.ROOT);
    String host = authority.replaceFirst(":\\d+$", "");
    if (!isOwn(host)) {
      throw new ForbiddenResponse(
          "host "
              + Refusal.quote(host)
              + " is not this server's; add it to the setting http-hosts");
    }
    String origin = call.header("Origin");
    if (origin != null
        && !origin.toLowerCase(Locale.ROOT).replaceFirst("^https?://", "").equals(authority)) {
      throw new ForbiddenResponse("requests from other origins are refused");
    }
    // A browser names no origin when another site's page only fetches.
    if (!call.path().equals("/")
        && requireNonNullElse(call.header("Sec-Fetch-Site"), "").endsWith("-site")) {
      throw new ForbiddenResponse("requests from other origins are refused");
    }
    if (!OPEN.matcher(call.path()).matches() && !admits(call)) {
      throw new UnauthorizedResponse("send the token in the header 'Authorization: Bearer TOKEN'");
    }
  }

  /** Only a name can be rebound by another site, so any address will do where many lead here. */
  private boolean isOwn(String host) {
    return hosts.contains(host)
        || LOOPBACK.matcher(host).matches()
        || (!local && ADDRESS.matcher(host).matches());
  }

  boolean admits(Context call) {
    String given = requireNonNullElse(call.header("Authorization"), "");
    boolean admitted =
        token.isEmpty()
            || (given.regionMatches(true, 0, "Bearer ", 0, 7)
                && MessageDigest.isEqual(
                    given.substring(7).strip().getBytes(UTF_8), token.getBytes(UTF_8)));
    if (!admitted) {
      call.header("WWW-Authenticate", "Bearer");
    }
    return admitted;
  }
}
