package example;

import io.tagstream.SequenceTagger;
import io.tagstream.Trainer;
import io.tagstream.avro.PredictedSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Learns and tags without Kafka, and saves the model to the file that is its argument. */
public final class InProcess {
  private InProcess() {}

  public static void main(String[] arguments) throws IOException {
    Trainer trainer = Trainer.create();
    List<String> labels = List.of("O", "O", "O", "B-USER");
    trainer.learn(List.of("session", "opened", "for", "alice"), labels);
    trainer.learn(List.of("session", "closed", "for", "bob"), labels);
    trainer.save(Path.of(arguments[0]));

    SequenceTagger tagger = trainer.tagger();
    for (PredictedSpan span : tagger.tag("session opened for carol").getSpans()) {
      System.out.println(span.getLabel() + " " + span.getText());
    }
  }
}
