package io.tagstream.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import opennlp.tools.ml.BeamSearch;
import opennlp.tools.ml.model.DataIndexer;
import opennlp.tools.ml.model.Event;
import opennlp.tools.ml.model.OnePassDataIndexer;
import opennlp.tools.ml.perceptron.PerceptronTrainer;
import opennlp.tools.util.ObjectStreamUtils;
import opennlp.tools.util.TrainingParameters;

/** OpenNLP's averaged perceptron under a beam. The previous label stands in for transitions. */
final class OpenNlpPeer implements Peer<String[][]> {
  private static final int BEAM = 3;

  private BeamSearch search;

  public static void main(String[] args) throws Exception {
    new OpenNlpPeer().serve(args[0], args[1]);
  }

  private static String[] context(int item, String[][] attributes, String[] labels) {
    String[] context = Arrays.copyOf(attributes[item], attributes[item].length + 1);
    context[context.length - 1] = item == 0 ? "first" : "after=" + labels[item - 1];
    return context;
  }

  @Override
  public String[][] convert(Sequence sequence) {
    return sequence.attributes();
  }

  @Override
  public Cost learn(List<Sequence> sequences, int epochs) throws Exception {
    List<Event> events = new ArrayList<>();
    for (Sequence sequence : sequences) {
      String[] labels = sequence.labels();
      for (int i = 0; i < labels.length; i++) {
        events.add(new Event(labels[i], context(i, sequence.attributes(), labels)));
      }
    }
    TrainingParameters parameters = new TrainingParameters();
    parameters.put("Cutoff", 0);
    parameters.put("sort", false);
    DataIndexer indexer = new OnePassDataIndexer();
    indexer.init(parameters, new HashMap<>());
    indexer.index(ObjectStreamUtils.createObjectStream(events));
    return Cost.of(
        () ->
            search = new BeamSearch(BEAM, new PerceptronTrainer().trainModel(epochs, indexer, 0)));
  }

  @Override
  public List<String> labels(String[][] attributes) {
    return search
        .bestSequence(
            attributes,
            new Object[0],
            (item, all, labels, unused) -> context(item, all, labels),
            (item, all, labels, label) -> true)
        .getOutcomes();
  }
}
