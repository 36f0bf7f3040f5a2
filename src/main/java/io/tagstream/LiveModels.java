package io.tagstream;

import io.tagstream.data.ModelName;
import io.tagstream.data.Refusal;
import io.tagstream.streams.tagger.CatchUpClientSupplier;
import io.tagstream.streams.tagger.ServedModels;
import io.tagstream.streams.tagger.TaggerTopology;
import java.util.Properties;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;

/**
 * A running service's models, kept up to date inside your own Kafka Streams application.
 *
 * <pre>{@code
 * SequenceTagger logs = LiveModels.addTo(builder, properties, "tagstream.weights").tagger("logs");
 * builder.<String, String>stream("lines").mapValues(line -> logs.tag(line).getLabels());
 * }</pre>
 */
public final class LiveModels {
  private final ServedModels models = new ServedModels();

  private LiveModels() {}

  /**
   * Adds a global store that follows the weights topic; call it once for a topology. It also sets
   * the application's properties to read only committed weights, and to catch up with them before
   * it reads its input, so start it with these. An application with its own {@code
   * KafkaClientSupplier}, or with {@code group.protocol=streams}, does not wait to catch up.
   */
  public static LiveModels addTo(
      StreamsBuilder builder, Properties properties, String weightsTopic) {
    properties.put("global.consumer.isolation.level", "read_committed");
    properties.putIfAbsent(
        StreamsConfig.DEFAULT_CLIENT_SUPPLIER_CONFIG, CatchUpClientSupplier.class.getName());
    LiveModels live = new LiveModels();
    TaggerTopology.addWeightsStore(builder, weightsTopic, live.models);
    return live;
  }

  /**
   * A tagger that answers from the model's latest version, and with {@code no_model} while there is
   * none.
   *
   * @throws IllegalArgumentException if no model can have this name
   */
  public SequenceTagger tagger(String model) {
    try {
      String name = ModelName.of(model);
      return new SequenceTagger(request -> models.answer(name, request));
    } catch (Refusal refusal) {
      throw new IllegalArgumentException(refusal.reason());
    }
  }
}
