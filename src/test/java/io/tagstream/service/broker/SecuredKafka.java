package io.tagstream.service.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.tagstream.service.cluster.Cluster;
import io.tagstream.service.config.Config;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * A broker with SCRAM over TLS and ACLs for one user, and an open listener for its administrator.
 */
public final class SecuredKafka implements Closeable {
  public static final String PASSWORD = "scram-s3cret";
  public static final String STORE_PASSWORD = "store-s3cret";
  private static final String SCRAM =
      "org.apache.kafka.common.security.scram.ScramLoginModule required";
  private static final Pattern RIGHTS =
      Pattern.compile(
          "(?m)^\\| (Topic|Group|TransactionalId) \\| `([^`*]+)(\\*?)`[^|]* \\| ([A-Za-z, ]+) \\|");

  private final Path store;
  private final String secured;
  private final EmbeddedBroker broker;
  private final Admin admin;

  public SecuredKafka(Path dir) throws Exception {
    store = dir.resolve("broker.p12");
    List<String> keytool =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                store.toString()));
    keytool.addAll(
        List.of(
            ("-genkeypair -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1 -storepass "
                    + STORE_PASSWORD)
                .split(" ")));
    assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      secured = "127.0.0.1:" + free.getLocalPort();
    }
    broker =
        new EmbeddedBroker(
            new Config().set("data-dir", dir.resolve("kafka").toString()).set("kafka-port", "0"),
            this::secure);
    admin = Admin.create(Map.of("bootstrap.servers", broker.address()));
    ScramCredentialInfo scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4_096);
    admin
        .alterUserScramCredentials(
            List.of(new UserScramCredentialUpsertion("tagstream", scram, PASSWORD)))
        .all()
        .get();
  }

  private void secure(Properties broker) {
    broker.put("listeners", broker.get("listeners") + ",SASL_SSL://" + secured);
    broker.put(
        "advertised.listeners", broker.get("advertised.listeners") + ",SASL_SSL://" + secured);
    broker.put(
        "listener.security.protocol.map",
        broker.get("listener.security.protocol.map") + ",SASL_SSL:SASL_SSL");
    broker.put("sasl.enabled.mechanisms", "SCRAM-SHA-256");
    broker.put("listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config", SCRAM + ";");
    broker.put("ssl.keystore.location", store.toString());
    broker.put("ssl.keystore.password", STORE_PASSWORD);
    broker.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    broker.put("super.users", "User:ANONYMOUS");
    broker.put("auto.create.topics.enable", "false");
  }

  public static String login(String password) {
    return SCRAM + " username=\"tagstream\" password=\"" + password + "\";";
  }

  public Map<String, String> clientProperties() {
    return Map.of(
        "bootstrap.servers",
        secured,
        "security.protocol",
        "SASL_SSL",
        "sasl.mechanism",
        "SCRAM-SHA-256",
        "sasl.jaas.config",
        login(PASSWORD),
        "ssl.truststore.location",
        store.toString(),
        "ssl.truststore.password",
        STORE_PASSWORD);
  }

  public String openAddress() {
    return broker.address();
  }

  public void createTopics(String... names) throws Exception {
    admin
        .createTopics(Stream.of(names).map(name -> new NewTopic(name, 1, (short) 1)).toList())
        .all()
        .get();
  }

  /** Gives the user the rights in a page's table, and no others. */
  public void grant(String page) throws Exception {
    List<AclBinding> rights = new ArrayList<>();
    for (MatchResult row : RIGHTS.matcher(page).results().toList()) {
      ResourceType type = ResourceType.fromString(constant(row.group(1)));
      ResourcePattern resource =
          new ResourcePattern(
              type,
              row.group(2),
              row.group(3).isEmpty() ? PatternType.LITERAL : PatternType.PREFIXED);
      for (String name : row.group(4).split(", ")) {
        AclOperation operation = AclOperation.fromString(constant(name));
        assertThat(operation).isNotIn(AclOperation.CREATE, AclOperation.ALL);
        rights.add(
            new AclBinding(
                resource,
                new AccessControlEntry("User:tagstream", "*", operation, AclPermissionType.ALLOW)));
      }
    }
    admin.createAcls(rights).all().get();
    while (admin.describeAcls(AclBindingFilter.ANY).values().get().size() < rights.size()) {
      Cluster.backOff();
    }
  }

  private static String constant(String name) {
    return name.replaceAll("(?<=.)([A-Z])", "_$1");
  }

  @Override
  public void close() throws IOException {
    admin.close();
    broker.close();
  }
}
