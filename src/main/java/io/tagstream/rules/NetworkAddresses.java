package io.tagstream.rules;

import org.apache.commons.validator.routines.InetAddressValidator;

/** Finds IP addresses, MAC addresses and URLs. */
final class NetworkAddresses {
  private static final int MAX_IP_CHARS = 45;
  private static final InetAddressValidator IPS = InetAddressValidator.getInstance();

  /** A whole run of dotted numbers, so that no part of a longer one is taken. */
  private static final ShapeFinder IPV4 =
      ShapeFinder.of(".", "\\d+(?:\\.\\d+){3,}", run -> run.length() <= MAX_IP_CHARS);

  private static final ShapeFinder IPV6 =
      ShapeFinder.of(
          ":", "(?i)(?:[0-9a-f]+|:)(?::[0-9a-f]*)*(?:\\.\\d+){0,3}", run -> run.length() > 2);

  private static final ShapeFinder MAC =
      ShapeFinder.of(
          ":-.",
          "(?i)[0-9a-f]{2}(?::[0-9a-f]{2}){5,}|[0-9a-f]{2}(?:-[0-9a-f]{2}){5,}|[0-9a-f]{4}(?:\\.[0-9a-f]{4}){2,}",
          run -> run.replaceAll("[:.-]", "").length() == 12);

  private static final ShapeFinder URL =
      ShapeFinder.of(
          ":.",
          "(?i)(?:[a-z][a-z0-9+]{1,15}://[\\pL\\pN\\[/]|www\\.[\\pL\\pN-]+\\.\\pL)[^\\s\\pZ<>\"`]*",
          url -> true);

  private NetworkAddresses() {}

  /** Some logs pad the numbers with zeros. */
  private static boolean isIpv4(String run) {
    return IPS.isValidInet4Address(run.replaceAll("\\b0{1,2}(?=\\d)", ""));
  }

  static void findIps(String text, Rule.Found found) {
    IPV4.find(
        text,
        (start, end) -> {
          // tcpdump writes a port as a fifth number.
          int lastDot = text.lastIndexOf('.', end - 1);
          if (isIpv4(text.substring(start, end))) {
            found.accept(start, end);
          } else if (end - lastDot > 3 && isIpv4(text.substring(start, lastDot))) {
            found.accept(start, lastDot);
          }
        });
    IPV6.find(
        text,
        (start, end) -> {
          // A log line often has a colon after the address.
          for (int to = end; to >= end - 1 && end - start <= MAX_IP_CHARS + 1; to--) {
            String address = text.substring(start, to);
            if (address.chars().anyMatch(Character::isDigit)
                && ShapeFinder.isWhole(text, start, to)
                && IPS.isValidInet6Address(address)) {
              found.accept(start, to);
              return;
            }
          }
        });
  }

  static void findMacs(String text, Rule.Found found) {
    MAC.find(text, found);
  }

  /** Punctuation at the end, and a bracket that the URL did not open, belong to the sentence. */
  static void findUrls(String text, Rule.Found found) {
    URL.find(
        text,
        (start, end) -> {
          String url = text.substring(start, end);
          String trailing =
              ".,;:!?'"
                  + (url.contains("(") ? "" : ")")
                  + (url.contains("[") ? "" : "]")
                  + (url.contains("{") ? "" : "}");
          int to = end;
          while (trailing.indexOf(text.charAt(to - 1)) >= 0) {
            to--;
          }
          found.accept(start, to);
        });
  }
}
