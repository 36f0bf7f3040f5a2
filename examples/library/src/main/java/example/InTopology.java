package example;

import io.tagstream.LiveModels;
import io.tagstream.SequenceTagger;
import io.tagstream.avro.PredictedSpan;
import io.tagstream.avro.PredictionRecord;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/**
 * Picks the users out of a topic of lines with a service's live model. Its argument is the brokers.
 */
public final class InTopology {
  private InTopology() {}

  public static void main(String[] arguments) {
    Properties properties = new Properties();
    properties.put("application.id", "users");
    properties.put("bootstrap.servers", arguments[0]);
    StreamsBuilder builder = new StreamsBuilder();

    SequenceTagger logins =
        LiveModels.addTo(builder, properties, "tagstream.weights").tagger("logins");
    builder.stream("lines", Consumed.with(Serdes.String(), Serdes.String()))
        .filter((key, line) -> line != null)
        .mapValues(line -> logins.tag(line))
        .filter((key, prediction) -> prediction.getStatus().equals("ok"))
        .flatMapValues(PredictionRecord::getSpans)
        .mapValues(PredictedSpan::getText)
        .to("users", Produced.with(Serdes.String(), Serdes.String()));

    KafkaStreams streams = new KafkaStreams(builder.build(), properties);
    Runtime.getRuntime().addShutdownHook(new Thread(streams::close));
    streams.start();
  }
}
