package io.tagstream.service.client;

import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.data.Refusal;
import io.tagstream.io.Predictions;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.model.serving.Predictor;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** Gets predictions from a model file or a running service. Thread-safe. */
public interface PredictionClient extends AutoCloseable {
  /** One reply for each request, in order. A bad request gets an error reply. */
  List<PredictionRecord> tag(List<RequestRecord> requests);

  /** One reply for each entry, in order; an entry that gives no request gets an error reply. */
  default List<PredictionRecord> tagEntries(
      List<Entry> entries, Function<Entry, RequestRecord> request) {
    List<Result<RequestRecord>> requests = Result.ofEach(entries, request);
    Iterator<PredictionRecord> answered = tag(Result.successes(requests)).iterator();
    List<PredictionRecord> replies = new ArrayList<>(entries.size());
    for (int i = 0; i < entries.size(); i++) {
      Refusal refusal = requests.get(i).refusal();
      replies.add(
          refusal == null
              ? answered.next()
              : Predictions.failed(Predictions.ERROR, refusal.reason()));
      if (refusal != null) {
        replies.get(i).setId(entries.get(i).id());
      }
    }
    return replies;
  }

  @Override
  default void close() {}

  static PredictionClient offline(Predictor predictor) {
    return requests -> requests.stream().map(request -> answer(predictor, request)).toList();
  }

  private static PredictionRecord answer(Predictor predictor, RequestRecord request) {
    PredictionRecord reply;
    try {
      reply = Predictions.answer(request, predictor::predict);
    } catch (Refusal refusal) {
      reply = Predictions.failed(Predictions.ERROR, refusal.reason());
    }
    reply.setId(request.getId());
    reply.setModel(request.getModel());
    return reply;
  }
}
