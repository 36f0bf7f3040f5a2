package io.tagstream.cli;

import static io.tagstream.cli.Outcome.tagstream;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tagstream.service.config.Config;
import io.tagstream.service.runtime.Service;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** What {@code mvn package} makes, used far from the checkout. */
@Timeout(600)
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "the launcher is a bash script")
class PackagingIT extends CommandCase {
  private static final String NAME = "tagstream-" + System.getProperty("project.version");

  /** A version of its own, so that the test replaces nobody's installed artifact. */
  private static final String INSTALLED = "0-test-" + ProcessHandle.current().pid();

  /** Runs a class of an example project, from its directory. */
  private static final Object[] JAVA = {
    Path.of(System.getProperty("java.home"), "bin", "java"),
    "-XX:TieredStopAtLevel=1",
    "-cp",
    "target/classes:target/lib/*"
  };

  private Outcome run(Path where, Object... command) throws Exception {
    ProcessBuilder process =
        new ProcessBuilder(Outcome.words(command).toList()).directory(where.toFile());
    Launched.isolate(
        process.environment(),
        Launched.AS_SHIPPED + "-Djava.io.tmpdir=" + Files.createDirectories(dir.resolve("tmp")));
    process.environment().put("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
    return Outcome.of(process, dir);
  }

  @Test
  void theArchiveRunsTheDemoInAPathWithSpaces() throws Exception {
    Path far = Files.createDirectory(dir.resolve("far away"));
    run(far, "tar", "xzf", Path.of("target", NAME + ".tar.gz").toAbsolutePath()).ok();
    Path launcher = far.resolve(NAME).resolve("bin/tagstream");

    Outcome demo = run(far, launcher, "demo", "--exit", "--kafka-port", 0, "--http-port", 0);

    assertThat(demo.ok())
        .startsWith("ready")
        .contains("dashboard at http://127.0.0.1:", "3,175", "Denver", "Next, ");
    assertThat(demo.err()).doesNotContain("ERROR", "Exception");
    assertThat(dir.resolve("tmp")).isEmptyDirectory();
    String complete =
        "source <(\"$0\" completion); COMP_WORDS=(tagstream model rollback --t); COMP_CWORD=3; COMP_LINE=\"${COMP_WORDS[*]}\"; _complete_tagstream; echo \"${COMPREPLY[@]}\"";
    assertThat(run(far, "bash", "-c", complete, launcher).ok()).isEqualTo("--to\n");
  }

  @Test
  void theLauncherLoadsClassesFromTheBuildsArchiveUnlessToldOtherwise() throws Exception {
    assumeFalse(Boolean.getBoolean("maven.antrun.skip"), "the build was told to make no archive");
    assumeTrue(
        System.getProperty("java.vm.info").contains("sharing"), "this JDK shares no class data");

    assertThat(sourceOfMain(Map.of(), "")).startsWith("shared objects file");
    assertThat(sourceOfMain(Map.of("TAGSTREAM_CLASSPATH", dir.toString()), ""))
        .startsWith("shared objects file");
    assertThat(sourceOfMain(Map.of(), "-Xshare:auto")).endsWith("tagstream.jar");
  }

  private String sourceOfMain(Map<String, String> variables, String javaOptions) throws Exception {
    try (Launched version =
        new Launched(dir, variables, "-Xlog:class+load " + javaOptions, "--version")) {
      return version.awaitEnd().ok().split("io.tagstream.cli.Main source: ")[1].split("\n")[0];
    }
  }

  /** Builds a copy of a project in {@code examples} against the installed library. */
  private Path build(String example) throws Exception {
    Path maven = Path.of(System.getProperty("maven.home"), "bin", "mvn");
    Path repository = Path.of(System.getProperty("maven.repo.local"));
    Object[] mvn = {maven, "--batch-mode", "--quiet", "-Dmaven.repo.local=" + repository};
    Path project = dir.resolve(example);
    run(dir, "cp", "-R", Path.of("examples", example).toAbsolutePath(), project).ok();
    try {
      run(
              dir,
              mvn,
              "org.apache.maven.plugins:maven-install-plugin:3.2.0:install-file",
              "-Dversion=" + INSTALLED,
              "-Dfile=" + Path.of("target/tagstream.jar").toAbsolutePath(),
              "-DpomFile=" + Path.of("pom.xml").toAbsolutePath())
          .ok();
      run(project, mvn, "compile", "-Dtagstream.version=" + INSTALLED).ok();
    } finally {
      Utils.delete(repository.resolve("io/tagstream/tagstream").resolve(INSTALLED).toFile());
    }
    return project;
  }

  private static List<File> jars(Path project) {
    return List.of(project.resolve("target/lib").toFile().listFiles());
  }

  @Test
  void aProjectThatExcludesKafkaLearnsSavesLoadsAndTags() throws Exception {
    Path project = build("core");

    assertThat(jars(project))
        .map(File::getName)
        .noneMatch(jar -> jar.matches("(kafka|rocksdb|zstd|snappy|lz4).*"));
    assertThat(jars(project).stream().mapToLong(File::length).sum()).isLessThan(20_000_000);
    assertThat(run(project, JAVA, "example.WithoutKafka", "logins.model").ok())
        .isEqualTo("USER carol\n");
  }

  @Test
  void anotherProjectBuildsAgainstTheInstalledLibraryAndTagsInItsOwnTopology() throws Exception {
    Path project = build("library");

    assertThat(jars(project))
        .map(File::getName)
        .anyMatch(jar -> jar.startsWith("kafka-streams"))
        .noneMatch(
            jar ->
                jar.matches(
                    "(kafka_|kafka-server|scala|javalin|jetty|kotlin|micrometer|picocli|slf4j-simple|logback|log4j).*"));
    assertThat(run(project, JAVA, "example.InProcess", "logins.model").ok())
        .isEqualTo("USER carol\n");
    tagInTopology(project);
  }

  private void tagInTopology(Path project) throws Exception {
    Config config =
        new Config().set("data-dir", dir.resolve("data").toString()).set("kafka-port", "0");
    try (Service service = new Service(config)) {
      service.start();
      String servers = service.servers();
      tagstream(
              "model",
              "import",
              project.resolve("logins.model"),
              "--model",
              "logins",
              "--bootstrap-servers",
              servers)
          .ok();
      TopicLog.produce(servers, "lines", Stream.of("session opened for dave"));
      Process own =
          new ProcessBuilder(
                  Outcome.words(JAVA, "-Djava.io.tmpdir=" + dir, "example.InTopology", servers)
                      .toList())
              .directory(project.toFile())
              .redirectErrorStream(true)
              .redirectOutput(dir.resolve("own.log").toFile())
              .start();
      try {
        Await.until(
            "the line is tagged",
            () -> !own.isAlive() || !TopicLog.values(servers, "users").isEmpty());
        assertThat(TopicLog.texts(servers, "users"))
            .as(Files.readString(dir.resolve("own.log")))
            .containsExactly("dave");
      } finally {
        own.destroyForcibly().waitFor();
      }
    }
  }
}
