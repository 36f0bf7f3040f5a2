package io.tagstream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The links within the manual, and the references to it from the rest of the repository. */
class ManualTest {
  private static final Path README = Path.of("README.md");
  private static final Path DOCS = Path.of("docs");
  private static final List<String> SOURCES =
      List.of(
          ".ci",
          "benchmarks",
          "config",
          "docker",
          "examples",
          "pom.xml",
          "schemas",
          "src/main",
          "src/test/java",
          "tagstream",
          "topology");

  private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");
  private static final Pattern RELATIVE_LINK = Pattern.compile("\\]\\((?![a-z]+:)([^)\\s]+)\\)");
  private static final Pattern DOCS_PATH = Pattern.compile("(?<![\\w/])(docs/[\\w./#-]*\\w)");

  /** A reference to a file, or to a heading in it if the anchor is not empty. */
  private record Link(Path source, Path file, String anchor) {
    static Link of(Path source, Path relativeTo, String target) {
      String[] parts = target.split("#", 2);
      Path file = parts[0].isEmpty() ? source : relativeTo.resolveSibling(parts[0]).normalize();
      return new Link(source, file, parts.length > 1 ? parts[1] : "");
    }

    boolean resolves() throws IOException {
      return Files.exists(file) && (anchor.isEmpty() || anchors(file).contains(anchor));
    }
  }

  @Test
  void everyRelativeLinkAndAnchorResolves() throws IOException {
    List<Link> links = new ArrayList<>(links(README));
    for (Path file : files(DOCS)) {
      links.addAll(links(file));
    }
    assertAllResolve(links);
  }

  @Test
  void everyDocsPathNamedInTheSourcesExists() throws IOException {
    List<Link> links = new ArrayList<>();
    for (String source : SOURCES) {
      for (Path file : files(Path.of(source))) {
        // This charset accepts any bytes, and some of the files are binary.
        for (String path : matches(DOCS_PATH, Files.readString(file, ISO_8859_1))) {
          links.add(Link.of(file, README, path));
        }
      }
    }
    assertAllResolve(links);
  }

  @Test
  void everyPageAndPictureIsReachableFromTheReadme() throws IOException {
    Set<Path> reached = new HashSet<>();
    Deque<Path> pending = new ArrayDeque<>(List.of(README));
    while (!pending.isEmpty()) {
      Path file = pending.remove();
      if (Files.exists(file) && reached.add(file)) {
        links(file).forEach(link -> pending.add(link.file()));
      }
    }
    assertThat(files(DOCS)).isNotEmpty().isSubsetOf(reached);
  }

  private static void assertAllResolve(List<Link> links) throws IOException {
    assertThat(links).isNotEmpty();
    List<Link> broken = new ArrayList<>();
    for (Link link : links) {
      if (!link.resolves()) {
        broken.add(link);
      }
    }
    assertThat(broken).isEmpty();
  }

  private static List<Link> links(Path file) throws IOException {
    return matches(RELATIVE_LINK, prose(file)).stream()
        .map(target -> Link.of(file, file, target))
        .toList();
  }

  /** The anchors that GitHub gives a page's headings. */
  private static List<String> anchors(Path file) throws IOException {
    return matches(HEADING, prose(file)).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** A page without its code blocks; empty for a file that is not Markdown. */
  private static String prose(Path file) throws IOException {
    return file.toString().endsWith(".md")
        ? CODE_BLOCK.matcher(Files.readString(file)).replaceAll("")
        : "";
  }

  private static List<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  /** The files under a path, without build output and hidden files. */
  private static List<Path> files(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths
          .filter(Files::isRegularFile)
          .filter(path -> !path.toString().matches(".*[/\\\\](target[/\\\\]|__pycache__|\\.).*"))
          .toList();
    }
  }
}
