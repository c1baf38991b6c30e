import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.*;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.*;
import org.apache.kafka.common.serialization.*;

/** Kafka's own clients, driven by one JSON command per line of standard input. clients.ts describes the commands. */
public class Clients {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final String bootstrap;
  private final Admin admin;
  private final Map<String, KafkaProducer<String, String>> producers = new HashMap<>();
  private final Set<String> openTransactions = new HashSet<>();
  private final Map<Integer, LiveConsumer> consumers = new HashMap<>();

  Clients(String bootstrap) {
    this.bootstrap = bootstrap;
    admin = Admin.create(config());
  }

  public static void main(String[] args) throws Exception {
    Clients clients = new Clients(args[0]);
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      Map<String, Object> reply = new HashMap<>();
      try {
        reply.put("result", clients.run(JSON.readTree(line)));
      } catch (Exception failure) {
        reply.put("error", failure.toString());
      }
      System.out.write(JSON.writeValueAsBytes(reply));
      System.out.println();
    }
    Runtime.getRuntime().halt(0);
  }

  Object run(JsonNode command) throws Exception {
    String topic = command.path("topic").asText();
    String group = command.path("group").asText();
    switch (command.get("op").asText()) {
      case "createTopics" -> createTopics(command.get("topics"));
      case "deleteTopics" -> deleteTopics(list(command.get("topics"), JsonNode::asText));
      case "setTopicConfigs" -> setTopicConfigs(topic, strings(command.get("configs")));
      case "deleteRecords" -> admin.deleteRecords(Map.of(partitionOf(command), RecordsToDelete.beforeOffset(command.get("offset").asLong()))).all().get();
      case "produce" -> { return produce(command); }
      case "commitOffsets" -> admin.alterConsumerGroupOffsets(group, offsetsOf(command.get("offsets"))).all().get();
      case "startConsumer" -> startConsumer(command);
      case "stopConsumer" -> stopConsumer(consumers.remove(command.get("handle").asInt()));
      case "createAcls" -> createAcls(list(command.get("acls"), Clients::aclOf));
      case "deleteAcls" -> deleteAcls(list(command.get("acls"), Clients::aclOf));
      case "listAcls" -> { return admin.describeAcls(AclBindingFilter.ANY).values().get().stream().map(Clients::describe).toList(); }
      case "listTopics" -> { return new TreeSet<>(admin.listTopics().names().get()); }
      case "listGroups" -> { return admin.listGroups().all().get().stream().map(GroupListing::groupId).sorted().toList(); }
      case "topicConfigs" -> { return topicConfigs(topic); }
      case "committedOffsets" -> { return committedOffsets(group); }
      case "readTopic" -> { return readTopic(topic); }
      default -> throw new IllegalArgumentException("Unknown command " + command.get("op"));
    }
    return null;
  }

  private Map<String, Object> config() {
    return new HashMap<>(Map.of("bootstrap.servers", bootstrap, "retry.backoff.ms", 20, "enable.metrics.push", false));
  }

  private void createTopics(JsonNode topics) throws Exception {
    List<NewTopic> wanted = list(topics, topic ->
        new NewTopic(topic.get("name").asText(), topic.path("partitions").asInt(1), (short) topic.path("replicationFactor").asInt(1))
            .configs(strings(topic.path("configs"))));
    admin.createTopics(wanted).all().get();
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (NewTopic topic : wanted) {
      for (int i = 0; i < topic.numPartitions(); i++) ends.put(new TopicPartition(topic.name(), i), OffsetSpec.latest());
    }
    until(() -> admin.listOffsets(ends).all().get() != null);
  }

  private void deleteTopics(List<String> topics) throws Exception {
    admin.deleteTopics(topics).all().get();
    until(() -> Collections.disjoint(admin.listTopics().names().get(), topics));
  }

  private void setTopicConfigs(String topic, Map<String, String> configs) throws Exception {
    Collection<AlterConfigOp> changes = configs.entrySet().stream()
        .map(entry -> new AlterConfigOp(new ConfigEntry(entry.getKey(), entry.getValue()), AlterConfigOp.OpType.SET)).toList();
    admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), changes)).all().get();
    until(() -> topicConfigs(topic).keySet().containsAll(configs.keySet()));
  }

  private Map<String, String> topicConfigs(String topic) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Map<String, String> configs = new TreeMap<>();
    for (ConfigEntry entry : admin.describeConfigs(List.of(resource)).all().get().get(resource).entries()) {
      if (entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) configs.put(entry.name(), entry.value());
    }
    return configs;
  }

  private List<Long> produce(JsonNode command) throws Exception {
    String id = command.path("transactionalId").asText(null);
    var producer = producerFor(id, command.path("compression").asText("none"));
    if (id != null && openTransactions.add(id)) producer.beginTransaction();
    List<Future<RecordMetadata>> sent = list(command.get("records"), record -> producer.send(recordOf(record)));
    producer.flush();
    List<Long> offsets = new ArrayList<>();
    for (var result : sent) offsets.add(result.get().offset());
    if (id == null) return offsets;
    JsonNode consumed = command.get("consumed");
    if (consumed != null) sendOffsets(producer, consumed);
    String outcome = command.path("outcome").asText("commit");
    if (outcome.equals("open")) return offsets;
    openTransactions.remove(id);
    if (outcome.equals("commit")) producer.commitTransaction();
    else producer.abortTransaction();
    until(() -> admin.describeTransactions(List.of(id)).description(id).get().state().toString().startsWith("Complete"));
    return offsets;
  }

  @SuppressWarnings("removal")
  private static void sendOffsets(KafkaProducer<String, String> producer, JsonNode consumed) {
    producer.sendOffsetsToTransaction(offsetsOf(consumed.get("offsets")), new ConsumerGroupMetadata(consumed.get("group").asText()));
  }

  private KafkaProducer<String, String> producerFor(String id, String compression) {
    return producers.computeIfAbsent(id == null ? "plain " + compression : "transactional " + id, key -> {
      var config = config();
      config.putAll(Map.of("compression.type", compression, "linger.ms", 1000, "max.request.size", 30_000_000, "metadata.max.idle.ms", 5000));
      if (id != null) config.putAll(Map.of("transactional.id", id, "transaction.timeout.ms", 900_000));
      var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
      if (id != null) producer.initTransactions();
      return producer;
    });
  }

  private static ProducerRecord<String, String> recordOf(JsonNode json) {
    Long timestamp = json.has("timestamp") ? json.get("timestamp").asLong() : null;
    var record = new ProducerRecord<>(json.get("topic").asText(), json.path("partition").asInt(0), timestamp,
        json.path("key").textValue(), json.path("value").textValue());
    for (JsonNode header : json.path("headers")) {
      record.headers().add(header.get(0).asText(), header.get(1).isNull() ? null : header.get(1).asText().getBytes(UTF_8));
    }
    return record;
  }

  private List<Map<String, Object>> readTopic(String topic) throws Exception {
    var config = config();
    config.putAll(Map.of("isolation.level", "read_committed", "allow.auto.create.topics", false, "fetch.max.wait.ms", 20));
    List<Map<String, Object>> records = new ArrayList<>();
    try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      for (int i = 0, count = consumer.partitionsFor(topic).size(); i < count; i++) {
        var partition = new TopicPartition(topic, i);
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        long end = consumer.endOffsets(List.of(partition)).get(partition);
        while (consumer.position(partition) < end) consumer.poll(Duration.ofMillis(50)).forEach(record -> records.add(describe(record)));
      }
    }
    return records;
  }

  private static Map<String, Object> describe(ConsumerRecord<String, String> record) {
    List<List<String>> headers = new ArrayList<>();
    record.headers().forEach(header -> headers.add(Arrays.asList(header.key(), header.value() == null ? null : new String(header.value(), UTF_8))));
    Map<String, Object> json = new HashMap<>(Map.of("partition", record.partition(), "offset", record.offset(), "timestamp", record.timestamp(), "headers", headers));
    json.put("key", record.key());
    json.put("value", record.value());
    return json;
  }

  private Object committedOffsets(String group) throws Exception {
    return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().entrySet().stream()
        .sorted(Comparator.comparing(entry -> entry.getKey().toString()))
        .map(entry -> Map.of("topic", entry.getKey().topic(), "partition", entry.getKey().partition(), "offset", entry.getValue().offset()))
        .toList();
  }

  private void startConsumer(JsonNode command) throws Exception {
    var consumer = new LiveConsumer(config(), list(command.get("topics"), JsonNode::asText), command);
    consumers.put(command.get("handle").asInt(), consumer);
    consumer.start();
    consumer.joined.get(120, TimeUnit.SECONDS);
    if (!command.path("protocol").asText().equals("share")) return;
    String group = command.get("group").asText();
    until(() -> admin.describeShareGroups(List.of(group)).all().get().get(group).members().stream()
        .anyMatch(member -> !member.assignment().topicPartitions().isEmpty()));
  }

  private static void stopConsumer(LiveConsumer consumer) throws InterruptedException {
    consumer.running = false;
    consumer.join();
  }

  private void createAcls(List<AclBinding> acls) throws Exception {
    admin.createAcls(acls).all().get();
    until(() -> new HashSet<>(admin.describeAcls(AclBindingFilter.ANY).values().get()).containsAll(acls));
  }

  private void deleteAcls(List<AclBinding> acls) throws Exception {
    admin.deleteAcls(acls.stream().map(AclBinding::toFilter).toList()).all().get();
    until(() -> Collections.disjoint(admin.describeAcls(AclBindingFilter.ANY).values().get(), acls));
  }

  private static AclBinding aclOf(JsonNode acl) {
    return new AclBinding(
        new ResourcePattern(ResourceType.fromString(acl.get("resourceType").asText()), acl.get("resourceName").asText(),
            PatternType.fromString(acl.path("patternType").asText("LITERAL"))),
        new AccessControlEntry(acl.get("principal").asText(), acl.path("host").asText("*"),
            AclOperation.fromString(acl.get("operation").asText()), AclPermissionType.fromString(acl.path("permission").asText("ALLOW"))));
  }

  private static Map<String, Object> describe(AclBinding acl) {
    return Map.of("resourceType", acl.pattern().resourceType(), "resourceName", acl.pattern().name(), "patternType", acl.pattern().patternType(),
        "principal", acl.entry().principal(), "host", acl.entry().host(), "operation", acl.entry().operation(), "permission", acl.entry().permissionType());
  }

  private static TopicPartition partitionOf(JsonNode json) {
    return new TopicPartition(json.get("topic").asText(), json.path("partition").asInt(0));
  }

  private static Map<TopicPartition, OffsetAndMetadata> offsetsOf(JsonNode json) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    json.forEach(entry -> offsets.put(partitionOf(entry), new OffsetAndMetadata(entry.get("offset").asLong())));
    return offsets;
  }

  private static <T> List<T> list(JsonNode array, Function<JsonNode, T> convert) {
    List<T> items = new ArrayList<>();
    array.forEach(item -> items.add(convert.apply(item)));
    return items;
  }

  private static Map<String, String> strings(JsonNode object) {
    Map<String, String> values = new HashMap<>();
    object.properties().forEach(entry -> values.put(entry.getKey(), entry.getValue().asText()));
    return values;
  }

  /** The controller answers before the brokers have applied a change. */
  private static void until(Callable<Boolean> condition) throws Exception {
    long deadline = System.currentTimeMillis() + 120_000;
    while (System.currentTimeMillis() < deadline) {
      try {
        if (condition.call()) return;
      } catch (ExecutionException failure) {
        if (failure.getCause() instanceof org.apache.kafka.common.errors.AuthorizationException) throw failure;
      }
      Thread.sleep(25);
    }
    throw new IllegalStateException("The brokers did not apply the change in time");
  }
}
