package io.tagstream.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.tribuo.Example;
import org.tribuo.classification.Label;
import org.tribuo.classification.LabelFactory;
import org.tribuo.classification.sgd.crf.CRFTrainer;
import org.tribuo.impl.ArrayExample;
import org.tribuo.math.optimisers.AdaGrad;
import org.tribuo.provenance.SimpleDataSourceProvenance;
import org.tribuo.sequence.MutableSequenceDataset;
import org.tribuo.sequence.SequenceExample;
import org.tribuo.sequence.SequenceModel;

/** Tribuo's CRF, by AdaGrad. */
final class TribuoPeer implements Peer<SequenceExample<Label>> {
  private static final double STEP = 0.2;
  private static final double EPSILON = 0.1;
  private static final int NO_LOGGING = -1;
  private static final long SEED = 1;

  private SequenceModel<Label> model;

  public static void main(String[] args) throws Exception {
    new TribuoPeer().serve(args[0], args[1]);
  }

  @Override
  public SequenceExample<Label> convert(Sequence sequence) {
    List<Example<Label>> items = new ArrayList<>();
    for (int i = 0; i < sequence.labels().length; i++) {
      String[] names = sequence.attributes()[i];
      double[] ones = new double[names.length];
      Arrays.fill(ones, 1);
      items.add(new ArrayExample<>(new Label(sequence.labels()[i]), names, ones));
    }
    return new SequenceExample<>(items);
  }

  @Override
  public Cost learn(List<Sequence> sequences, int epochs) throws Exception {
    LabelFactory labels = new LabelFactory();
    MutableSequenceDataset<Label> data =
        new MutableSequenceDataset<>(new SimpleDataSourceProvenance("train", labels), labels);
    sequences.forEach(sequence -> data.add(convert(sequence)));
    CRFTrainer trainer = new CRFTrainer(new AdaGrad(STEP, EPSILON), epochs, NO_LOGGING, SEED);
    return Cost.of(() -> model = trainer.train(data));
  }

  @Override
  public List<String> labels(SequenceExample<Label> sequence) {
    return model.predict(sequence).stream().map(item -> item.getOutput().getLabel()).toList();
  }
}
