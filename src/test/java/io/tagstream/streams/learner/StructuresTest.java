package io.tagstream.streams.learner;

import static io.tagstream.model.Models.trained;
import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.data.Limits;
import io.tagstream.data.Prediction;
import io.tagstream.data.Request;
import io.tagstream.io.Format;
import io.tagstream.model.Models;
import io.tagstream.model.SyntheticTask;
import io.tagstream.model.training.Model;
import io.tagstream.streams.Samples;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Graphs, tag sets, hidden states and kernels through the topics. */
class StructuresTest extends LearnerAndTaggerCase {

  private static Model offline(SyntheticTask task, List<String> examples) {
    return Samples.learn(trained(task.settings, List.of()), examples);
  }

  @ParameterizedTest
  @EnumSource(names = {"WEBS", "MANY_TOPICS", "GESTURES", "EITHER", "RINGS"})
  void streamedAndRestoredItServesTheOfflineModel(SyntheticTask task) {
    Map<String, String> settings = Models.settings(task.settings);
    List<String> examples = task.lines(90, 1);
    reopen(Format.JSON, settings);
    apps.learn(examples.subList(0, 30));
    apps.learn(examples.subList(30, 50));
    apps.send(examples.subList(50, 60));
    apps.restartLearner(LearnerAndTagger.topology(Format.JSON, settings));
    apps.learn(examples.subList(60, 80));
    apps.restartTagger(true);
    apps.learn(examples.subList(80, 90));
    Model offline = offline(task, examples);
    Prediction expected =
        offline.predictor().predict(new Request(Samples.example(examples.get(0)).input()));

    assertServes(DEFAULT, offline);
    assertThat(apps.ask(examples.get(0)))
        .extracting(
            PredictionRecord::getLabels,
            PredictionRecord::getTags,
            PredictionRecord::getScore,
            PredictionRecord::getExact)
        .containsExactly(
            expected.labels(), expected.tags(), expected.score(), task != SyntheticTask.WEBS);
    assertThat(LearnerAndTagger.last(apps.metrics()).getGold()).isPositive();
  }

  @Test
  void badEdgesAndOtherStructuresAreDeadLettersAndChangeNothing() {
    Map<String, String> bad = new LinkedHashMap<>();
    bad.put(
        "'labels':['for','for'],'edges':[{'from':0,'to':2}]",
        "edges[0], from 0 to 2, is out of range");
    bad.put("'labels':['for','for'],'edges':[{'from':-1,'to':0}]", "out of range");
    bad.put("'labels':['for','for'],'edges':[{'from':1,'to':1}]", "joins item 1 to itself");
    bad.put("'labels':['for','for'],'edges':[{'from':1}]", "has no to");
    bad.put("'labels':['for','for']", "has learned graphs, and the record has no edges");
    bad.put("'tags':['for']", "has learned graphs, and the record has tags");
    bad.put("'tags':['for'],'edges':[]", "cannot go with tags");
    bad.put("'tags':[' ']", "a tag is empty");
    bad.put("'tags':[],'labels':['for','for']", "this has labels and tags");
    bad.put(
        IntStream.rangeClosed(0, Limits.EDGE_TYPES)
            .mapToObj(type -> "{'from':0,'to':1,'type':'" + type + "'}")
            .collect(Collectors.joining(",", "'labels':['for','for'],'edges':[", "]")),
        "too many edge types");
    List<String> examples = SyntheticTask.THREADS.lines(10, 1);
    apps.learn(examples.subList(0, 5));
    bad.forEach(
        (fields, cause) -> {
          apps.learn(List.of(Samples.json("{'tokens':['a','b'],%s}", fields)));
          assertThat(
                  Protocol.header(
                      LearnerAndTagger.last(apps.learner().written(Topic.DEAD_LETTERS)).headers(),
                      Protocol.CAUSE_HEADER))
              .contains(cause);
        });
    apps.learn(examples.subList(5, 10));

    assertServes(DEFAULT, offline(SyntheticTask.THREADS, examples));
    assertThat(apps.ask(Samples.json("{'tokens':['a']}")).getError()).contains("no edges");
  }
}
