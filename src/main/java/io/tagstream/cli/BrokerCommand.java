package io.tagstream.cli;

import io.tagstream.service.broker.EmbeddedBroker;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Runs the embedded Kafka broker alone.")
final class BrokerCommand implements Action {
  @Mixin private BrokerOptions options;
  @Mixin private SettingOptions settings;

  @Override
  public void run(Terminal terminal) throws IOException {
    EmbeddedBroker broker = ProcessExit.closeAtExit(new EmbeddedBroker(settings.config(options)));
    terminal.print("ready: an embedded Kafka broker at %s", broker.address());
    broker.awaitShutdown();
  }
}
