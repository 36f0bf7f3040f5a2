package io.tagstream.cli;

import io.tagstream.data.Refusal;
import io.tagstream.io.corpus.Corpus;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.service.client.Connection;
import io.tagstream.service.client.ExampleProducer;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Sends examples to the running service, in file order.")
final class SendCommand implements Action {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "A labelled corpus, gzipped or not; - is standard input.")
  private List<String> files;

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "The model to teach (each record's own, or default).")
  private @Nullable String model;

  @Option(
      names = "--wait",
      description = "Return once all are learned and served, refused or held by the gate.")
  private boolean await;

  @Mixin private CorpusFileOptions corpusOptions;
  @Mixin private ClusterOptions cluster;
  @Mixin private SettingOptions settings;

  private long read;
  private long refused;
  private long forgotten;

  @Override
  public void run(Terminal terminal) throws IOException {
    ModelOptions.checkedName(model);
    CorpusFileOptions.requireExisting(files);
    Consumer<Refusal> report =
        refusal -> {
          refused++;
          terminal.note("refused: " + Refusal.printable(refusal.reason()));
        };
    try (Connection connection = new Connection(settings.config(cluster));
        ExampleProducer producer = new ExampleProducer(connection)) {
      try {
        for (String file : files) {
          corpusOptions.read(
              file, true, terminal, corpus -> send(corpus, producer, report, terminal));
        }
      } finally {
        producer.flush();
      }
      long held = 0;
      if (await) {
        terminal.progress("waiting for the learner to take", read, Double.NaN);
        held = producer.awaitLearned(report);
      }
      terminal.print(
          "%d %s, %d refused%s",
          read - refused - forgotten - held,
          await ? "learned" : "sent",
          refused,
          held == 0 ? "" : ", " + held + " held by the gate");
    }
  }

  private void send(
      Corpus corpus, ExampleProducer producer, Consumer<Refusal> report, Terminal terminal)
      throws IOException {
    corpus.includeForgetting();
    for (Entry entry = corpus.next(); entry != null; entry = corpus.next()) {
      try {
        producer.send(entry, model, corpus.place(entry));
        forgotten += entry.forgottenId() == null ? 0 : 1;
      } catch (Refusal refusal) {
        report.accept(refusal.at(corpus.place(entry)));
      }
      terminal.progress("sending", ++read, corpus.progress());
    }
  }
}
