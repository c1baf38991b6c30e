import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A group member that stays in its group until it is stopped. */
class LiveConsumer extends Thread {
  private static final Duration POLL = Duration.ofMillis(200);

  final CompletableFuture<Void> joined = new CompletableFuture<>();
  volatile boolean running = true;
  private final Map<String, Object> config;
  private final List<String> topics;
  private final String protocol;
  private final boolean reads;

  LiveConsumer(Map<String, Object> config, List<String> topics, JsonNode command) {
    this.config = config;
    this.topics = topics;
    protocol = command.path("protocol").asText("classic");
    reads = command.path("reads").asBoolean(true);
    config.put("group.id", command.get("group").asText());
    if (command.has("clientId")) config.put("client.id", command.get("clientId").asText());
  }

  @Override
  public void run() {
    try {
      if (protocol.equals("share")) share();
      else consume();
    } catch (RuntimeException failure) {
      joined.completeExceptionally(failure);
    }
  }

  private void consume() {
    config.putAll(Map.of("group.protocol", protocol, "enable.auto.commit", false, "auto.offset.reset", "earliest"));
    config.put("allow.auto.create.topics", false);
    try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.subscribe(topics);
      while (running) {
        boolean gotRecords = !consumer.poll(POLL).isEmpty();
        if (consumer.assignment().isEmpty()) continue;
        if (!reads) consumer.pause(consumer.assignment());
        else if (gotRecords || !joined.isDone()) consumer.commitSync();
        if (!joined.isDone() && (!reads || isCaughtUp(consumer))) {
          if (reads) consumer.commitSync();
          joined.complete(null);
        }
      }
    }
  }

  private static boolean isCaughtUp(KafkaConsumer<?, ?> consumer) {
    return consumer.endOffsets(consumer.assignment()).entrySet().stream()
        .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
  }

  /** A share consumer does not tell its assignment, so Clients asks the coordinator instead. */
  private void share() {
    try (var consumer = new KafkaShareConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.subscribe(topics);
      while (running) {
        consumer.poll(POLL);
        joined.complete(null);
      }
    }
  }
}
