package io.tagstream.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tagstream.data.Input;
import io.tagstream.data.Request;
import io.tagstream.io.Format;
import io.tagstream.io.Predictions;
import io.tagstream.io.SchemaRegistry;
import io.tagstream.model.serving.ModelVersion;
import io.tagstream.model.training.ModelFile;
import io.tagstream.service.config.Config;
import io.tagstream.streams.pipeline.Pipeline;
import io.tagstream.streams.pipeline.RecordTransformer;
import io.tagstream.streams.pipeline.SinkFormat;
import io.tagstream.streams.tagger.ServedModels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Times masking JSON documents, and tagging just their texts, with the model file that is given.
 */
final class Masking {
  private final RecordTransformer transformer;
  private final ModelVersion version;

  private Masking(Path model) throws IOException {
    Config config =
        new Config()
            .set("pipelines.p.source", "tickets")
            .set("pipelines.p.writes", "masked")
            .set("pipelines.p.texts", "subject,body,messages.*.text");
    Pipeline pipeline =
        new Pipeline(
            config.pipelines().specs(config).get(0),
            ServedModels.of("default", ModelFile.load(model)),
            null,
            variable -> null);
    transformer =
        new RecordTransformer(
            pipeline, new SinkFormat(Format.JSON, SchemaRegistry.NONE, Integer.MAX_VALUE));
    version = pipeline.open().version();
  }

  public static void main(String[] args) throws Exception {
    Masking masking = new Masking(Path.of(args[0]));
    Worker.serve(
        Map.of(
            "mask", given -> masking.mask(lines(given.get("documents"))),
            "tag", given -> masking.tag(lines(given.get("texts")))));
  }

  private static List<String> lines(JsonNode file) throws IOException {
    return Files.readAllLines(Path.of(file.asText()));
  }

  /** From a record's bytes to the sink's. */
  private Cost mask(List<String> documents) throws Exception {
    return Cost.ofEach(
        documents.stream()
            .map(json -> new Record<byte[], byte[]>(null, json.getBytes(UTF_8), 0))
            .toList(),
        record -> transformer.tag(record, version));
  }

  /** From strings to spans. */
  private Cost tag(List<String> encoded) throws Exception {
    List<String> texts = new ArrayList<>();
    for (String json : encoded) {
      texts.add(Worker.JSON.readValue(json, String.class));
    }
    return Cost.ofEach(
        texts,
        text -> Predictions.of(version.predictor().predict(new Request(Input.ofText(text)))));
  }
}
