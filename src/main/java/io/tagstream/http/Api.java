package io.tagstream.http;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ServiceUnavailableResponse;
import io.tagstream.avro.FeedbackRecord;
import io.tagstream.avro.PredictionRecord;
import io.tagstream.avro.RequestRecord;
import io.tagstream.avro.internal.ModelDescription;
import io.tagstream.data.Refusal;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.io.Records;
import io.tagstream.io.corpus.Corpus;
import io.tagstream.io.corpus.common.CorpusOptions;
import io.tagstream.io.corpus.common.Entry;
import io.tagstream.service.client.Connection;
import io.tagstream.service.client.ModelAdminClient;
import io.tagstream.service.client.Sender;
import io.tagstream.service.config.Config;
import io.tagstream.service.runtime.Service;
import io.tagstream.streams.common.Protocol;
import io.tagstream.streams.common.Topic;
import io.tagstream.streams.feedback.FeedbackTopology;
import io.tagstream.streams.tagger.ServedModels;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/** The public routes. */
final class Api {
  private static final String BODY = "the body";
  private static final int MAX_CAUSES = 100;

  private final Config config;
  private final Service service;
  private final Meters meters;

  Api(Config config, Service service, Meters meters) {
    this.config = config;
    this.service = service;
    this.meters = meters;
  }

  void route(RoutesConfig routes) {
    routes.get(
        "/v1/models",
        call -> Calls.json(call, models(service).stream().map(Protocol::fields).toList()));
    routes.post("/v1/models/{name}/tag", this::tag);
    routes.post("/v1/models/{name}/examples", this::learn);
    routes.post("/v1/models/{name}/feedback", this::correct);
  }

  /** This process's own, or else a tagger's. */
  static List<ModelDescription> models(Service service) {
    ServedModels own = service.models();
    if (own != null) {
      return own.list();
    }
    try (ModelAdminClient control = new ModelAdminClient(Calls.connection(service))) {
      return control.list();
    } catch (Refusal noTagger) {
      throw new ServiceUnavailableResponse(noTagger.reason());
    }
  }

  private void tag(Context call) throws IOException {
    long start = System.currentTimeMillis();
    byte[] body = Calls.body(call);
    ServedModels models = service.models();
    if (models == null) {
      throw new ServiceUnavailableResponse(
          config.text("role").equals("learner")
              ? "this instance only learns; ask a tagger"
              : "the models are loading; ask again");
    }
    PredictionRecord reply;
    try {
      RequestRecord request = Records.REQUESTS.decode(body);
      request.setModel(Calls.model(call));
      reply = models.answer(request);
      call.status(
          Map.of(Predictions.OK, 200, Predictions.NO_MODEL, 404)
              .getOrDefault(reply.getStatus(), 503));
      remember(request, reply, start);
    } catch (Refusal refusal) {
      reply = Predictions.failed(Predictions.ERROR, refusal.reason());
      reply.setId(Records.tryReadField(body, "id", RequestRecord::getId));
      reply.setModel(call.pathParam("name"));
      call.status(400);
    }
    meters.answered("http", reply, System.currentTimeMillis() - start);
    Calls.json(call, reply);
  }

  /** Feedback finds the request and its reply on the topics, so it counts as a reply there too. */
  private void remember(RequestRecord request, PredictionRecord reply, long start) {
    if (request.getId() != null && reply.getStatus().equals(Predictions.OK)) {
      Calls.connection(service).sendAnswered(request, reply);
      meters.answered(config.topic(Topic.REQUESTS), reply, System.currentTimeMillis() - start);
    }
  }

  /** The body is read twice, so that a bad example has none sent, and none is held in memory. */
  private void learn(Context call) throws IOException {
    String model = Calls.model(call);
    byte[] body = Calls.body(call);
    if (read(body, (entry, place) -> entry.example()) == 0) {
      throw new Refusal("the body holds no example");
    }
    boolean awaits =
        call.queryParamMap().containsKey("wait") && !"false".equals(call.queryParam("wait"));
    Connection connection = Calls.connection(service);
    try (Sender sender = new Sender(connection, awaits)) {
      long sent = read(body, (entry, place) -> sender.send(entry, model, place));
      Calls.flush(connection);
      Calls.json(
          call.status(awaits ? 200 : 202), awaits ? outcome(sender, sent) : Map.of("sent", sent));
    }
  }

  private static long read(byte[] body, BiConsumer<Entry, String> use) throws IOException {
    long count = 0;
    try (Corpus corpus =
        Corpus.open(BODY, new ByteArrayInputStream(body), CorpusOptions.AUTOMATIC, true)) {
      for (Entry entry = corpus.next(); entry != null; entry = corpus.next(), count++) {
        try {
          use.accept(entry, corpus.place(entry));
        } catch (Refusal refusal) {
          throw refusal.at(corpus.place(entry));
        }
      }
    }
    return count;
  }

  private static Map<String, Object> outcome(Sender sender, long sent) {
    List<String> causes = new ArrayList<>();
    AtomicLong refused = new AtomicLong();
    long held =
        sender.await(
            refusal -> {
              if (refused.getAndIncrement() < MAX_CAUSES) {
                causes.add(refusal.reason());
              }
            });
    return new TreeMap<>(
        Map.of(
            "sent",
            sent,
            "learned",
            sent - refused.get() - held,
            "refused",
            refused.get(),
            "held",
            held,
            "causes",
            causes));
  }

  private void correct(Context call) throws IOException {
    FeedbackRecord feedback = Records.FEEDBACK.decode(Calls.body(call));
    feedback.setModel(Calls.model(call));
    FeedbackTopology.check(feedback);
    Connection connection = Calls.connection(service);
    connection.send(
        Topic.FEEDBACK, feedback.getModel(), Records.FEEDBACK.encode(feedback, Format.JSON));
    Calls.flush(connection);
    Calls.json(call.status(202), Map.of("sent", 1));
  }
}
