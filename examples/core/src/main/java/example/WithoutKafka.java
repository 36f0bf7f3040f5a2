package example;

import io.tagstream.SequenceTagger;
import io.tagstream.Trainer;
import io.tagstream.avro.PredictedSpan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Learns, saves the model to the file that is its argument, loads it again and tags. */
public final class WithoutKafka {
  private WithoutKafka() {}

  public static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]);
    List<String> labels = List.of("O", "O", "O", "B-USER");
    Trainer trainer = Trainer.create();
    trainer.learn(List.of("session", "opened", "for", "alice"), labels);
    trainer.learn(List.of("session", "closed", "for", "bob"), labels);
    trainer.save(file);

    SequenceTagger tagger = SequenceTagger.load(file);
    for (PredictedSpan span : tagger.tag("session opened for carol").getSpans()) {
      System.out.println(span.getLabel() + " " + span.getText());
    }
  }
}
