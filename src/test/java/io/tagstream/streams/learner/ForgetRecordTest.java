package io.tagstream.streams.learner;

import static io.tagstream.streams.Samples.offline;
import static io.tagstream.streams.Samples.snips;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tagstream.io.Records;
import io.tagstream.model.training.Model;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForgetRecordTest extends LearnerAndTaggerCase {
  @Test
  void theStreamForgetsAsTheCoreDoesAcrossARestart() {
    List<String> named = List.of("{\"id\":\"a\",\"tokens\":[\"Oslo\"],\"labels\":[\"B-city\"]}");
    Model expected = offline(named);
    expected.forget("a");
    snips(0, 10)
        .forEach(
            line -> expected.learn(Records.example(Records.EXAMPLES.decode(line.getBytes(UTF_8)))));

    apps.learn(named);
    apps.send(List.of("{\"id\":\"a\",\"forget\":true}"));
    apps.restartLearner(TOPOLOGY);
    apps.learn(snips(0, 10));

    assertServes(DEFAULT, expected);
  }
}
