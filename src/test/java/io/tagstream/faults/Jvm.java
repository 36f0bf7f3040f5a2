package io.tagstream.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process that can be started again and again. Its output goes to a log in its directory. */
final class Jvm {
  /** Many of these share a few cores, and none lives long. */
  private static final List<String> FRUGAL =
      List.of(
          "-Xmx256m",
          "-Xms64m",
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote",
          "-Dtagstream.scalar=true",
          "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients=error");

  private final Path dir;
  private final List<String> command = new ArrayList<>();
  private volatile Process process;
  private volatile boolean meantToRun;

  Jvm(Path dir, List<String> arguments) throws IOException {
    this.dir = Files.createDirectories(dir);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(FRUGAL);
    Path classes = Path.of("target", "tagstream.jsa").toAbsolutePath();
    if (Files.exists(classes)) {
      command.addAll(List.of("-XX:SharedArchiveFile=" + classes, "-Xlog:disable"));
    }
    command.addAll(List.of("-cp", Path.of("target", "tagstream.jar").toAbsolutePath().toString()));
    command.addAll(arguments);
  }

  Path dir() {
    return dir;
  }

  void start() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(dir.toFile())
            .redirectOutput(dir.resolve("out").toFile())
            .redirectError(Redirect.appendTo(dir.resolve("log").toFile()));
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("TAGSTREAM_(?!LOG).*|.*JAVA.*_OPTIONS"));
    builder.environment().putIfAbsent("TAGSTREAM_LOG", "warn");
    process = builder.start();
    meantToRun = true;
  }

  boolean isReady() throws IOException {
    return Files.readString(dir.resolve("out")).startsWith("ready");
  }

  /** No fault excuses a process from running on. */
  void checkAlive() throws IOException {
    if (meantToRun && !process.isAlive()) {
      List<String> log = Files.readAllLines(dir.resolve("log"));
      throw new AssertionError(
          this
              + " ended with status "
              + process.exitValue()
              + ":\n"
              + String.join("\n", log.subList(Math.max(0, log.size() - 30), log.size())));
    }
  }

  void kill() {
    meantToRun = false;
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  /** Sends SIGTERM, and returns the exit status. */
  int terminate() throws InterruptedException {
    meantToRun = false;
    process.destroy();
    assertThat(process.waitFor(1, TimeUnit.MINUTES)).as("%s ends on SIGTERM", this).isTrue();
    return process.exitValue();
  }

  void signal(String name) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  @Override
  public String toString() {
    return dir.getFileName().toString();
  }
}
