package io.tagstream.bench;

import io.tagstream.data.Example;
import io.tagstream.data.Input;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Times the {@link BarePerceptron}. Arguments: the training file and the test file. */
final class Prototype {
  private final Examples train;
  private final Examples test;
  private BarePerceptron model;

  private Prototype(String[] args) throws IOException {
    train = new Examples(args[0]);
    test = new Examples(args[1]);
  }

  public static void main(String[] args) throws Exception {
    Prototype prototype = new Prototype(args);
    Worker.serve(
        Map.of(
            "learn", unused -> prototype.learn(),
            "labels", unused -> prototype.labels(),
            "answers", unused -> prototype.answers()));
  }

  private Cost learn() throws Exception {
    List<Example> examples = train.fresh();
    System.gc();
    return Cost.of(
        () -> {
          model = new BarePerceptron();
          examples.forEach(model::learn);
          model.average();
        });
  }

  private Cost labels() throws Exception {
    List<Input> inputs = test.freshInputs();
    return Cost.ofEach(inputs, model::labels);
  }

  private List<List<String>> answers() {
    return test.freshInputs().stream().map(model::labels).toList();
  }
}
