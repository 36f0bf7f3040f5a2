package io.tagstream.faults;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tagstream.service.client.Connection;
import io.tagstream.service.client.ModelAdminClient;
import io.tagstream.service.config.Config;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** The fault harness: a deployment under load, a seeded series of faults, and then the oracle. */
final class FaultRun {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "--seed",
          "1",
          "--faults",
          "7",
          "--learner",
          "exactly-once",
          "--tagger",
          "exactly-once",
          "--json",
          "");

  record Options(long seed, int faults, boolean learnerAtLeastOnce, boolean taggerAtLeastOnce) {}

  /** What the oracle found, and the times of recovery by kind. */
  record Verdict(
      List<String> breaches,
      int examples,
      int requests,
      int tickets,
      int rebuilds,
      int promotions,
      int badRecords,
      Map<String, List<Double>> seconds) {}

  private FaultRun() {}

  static Verdict run(Path dir, Options options) throws Exception {
    try (Deployment deployment = new Deployment(dir, options)) {
      deployment.start();
      try (Traffic traffic = new Traffic(deployment.servers(), options.seed());
          Witness witness = new Witness(deployment.servers());
          RebuildLoad rebuilds = new RebuildLoad(deployment.servers())) {
        Traffic.ALL_MODELS.forEach(traffic::teach);
        settle(deployment, traffic, witness);
        traffic.start();
        rebuilds.start();
        Faults faults = new Faults(deployment, traffic, witness, options.seed());
        for (int fault = 1; fault <= options.faults(); fault++) {
          String outcome = faults.next();
          System.out.printf("%tT fault %d, %s%n", System.currentTimeMillis(), fault, outcome);
        }
        deployment.awaitReady(Faults.LEARNER);
        deployment.awaitReady(Faults.TAGGER);
        deployment.await("the last rebuild has ended", rebuilds::stop);
        traffic.stop();
        settle(deployment, traffic, witness);
        int requests = traffic.questions().size();
        deployment.await("every request is answered", () -> witness.look().answered() == requests);
        deployment.await(
            "every bad record is refused",
            () -> Set.copyOf(witness.look().deadLetters()).containsAll(traffic.bad()));
        int tickets = traffic.pipelines().tickets();
        deployment.await(
            "every ticket is in both sinks", () -> witness.look().pipedCount() == 2 * tickets);
        deployment.await("the output is read", witness::isAtEnd);
        try (Connection connection = new Connection(new Config(), deployment.servers());
            ModelAdminClient control = new ModelAdminClient(connection)) {
          return new Verdict(
              Stream.concat(
                      new Oracle(traffic, witness)
                          .judge(control, !options.taggerAtLeastOnce()).stream(),
                      rebuilds.failures().stream().map(failure -> "rebuilds, 1 times: " + failure))
                  .toList(),
              Traffic.ALL_MODELS.stream().mapToInt(model -> traffic.examples(model).size()).sum(),
              requests,
              tickets,
              rebuilds.rebuilds(),
              rebuilds.promotions(),
              traffic.bad().size(),
              faults.seconds());
        }
      }
    }
  }

  /** Returns once every tagger serves all that was sent. */
  private static void settle(Deployment deployment, Traffic traffic, Witness witness)
      throws Exception {
    for (String model : Traffic.ALL_MODELS) {
      int sent = traffic.examples(model).size();
      deployment.await(model + " has learned all", () -> witness.look().learned(model) >= sent);
    }
    // Taggers read versions in order, so one that has a later version has all of those.
    String last = Traffic.ALL_MODELS.get(0);
    traffic.teach(last);
    traffic.flush();
    CompletableFuture<Void> served =
        CompletableFuture.runAsync(
            () -> {
              try (Connection connection = new Connection(new Config(), deployment.servers());
                  ModelAdminClient control = new ModelAdminClient(connection)) {
                control.awaitServed(List.of(last));
              }
            });
    deployment.await("all examples are served", served::isDone);
    served.join();
  }

  public static void main(String[] arguments) throws Exception {
    Map<String, String> given = new HashMap<>(DEFAULTS);
    for (int i = 0; i < arguments.length; i += 2) {
      if (i + 1 == arguments.length || given.put(arguments[i], arguments[i + 1]) == null) {
        System.err.println(
            "usage: benchmarks/faults [--seed N] [--faults N] [--learner at-least-once] [--tagger at-least-once] [--json FILE]");
        System.exit(2);
      }
    }
    Path dir = Files.createTempDirectory("tagstream-faults");
    System.out.println("Logs are in " + dir + ", and stay there unless the oracle holds.");
    Verdict verdict =
        run(
            dir,
            new Options(
                Long.parseLong(given.get("--seed")),
                Integer.parseInt(given.get("--faults")),
                given.get("--learner").equals("at-least-once"),
                given.get("--tagger").equals("at-least-once")));
    verdict
        .seconds()
        .forEach(
            (what, seconds) ->
                System.out.printf(
                    Locale.ROOT,
                    "%s: %.1f to %.1f s in %d%n",
                    what,
                    Collections.min(seconds),
                    Collections.max(seconds),
                    seconds.size()));
    if (!given.get("--json").isEmpty()) {
      new ObjectMapper().writeValue(new File(given.get("--json")), verdict);
    }
    verdict.breaches().forEach(breach -> System.out.println("BROKEN: " + breach));
    boolean holds = verdict.breaches().isEmpty();
    System.out.printf(
        "The oracle %s over %d examples, %d requests, %d tickets, %d rebuilds, %d promotions and %d bad records.%n",
        holds ? "holds" : "FAILS",
        verdict.examples(),
        verdict.requests(),
        verdict.tickets(),
        verdict.rebuilds(),
        verdict.promotions(),
        verdict.badRecords());
    if (holds) {
      Utils.delete(dir.toFile());
    }
    System.exit(holds ? 0 : 1);
  }
}
