import java.util.*;
import java.util.concurrent.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** Runs a few transactions for each of many applications. Arguments: the brokers and the number of applications. */
public class Applications {
  private static final int TRANSACTIONS = 3;
  private static final int CHECKPOINTS = 6;

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[1]);
    List<NewTopic> topics = new ArrayList<>();
    List<Callable<Void>> runs = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String name = "team" + i % 12 + "-service" + i;
      List<String> outputs = new ArrayList<>();
      for (int n = 0; n <= i % 3; n++) outputs.add(name + ".events.v" + n);
      for (String topic : outputs) topics.add(new NewTopic(topic, 1, (short) 1));
      // Some applications share a topic with the one before, which chains their groups.
      if (i % 7 == 1) outputs.add("team" + (i - 1) % 12 + "-service" + (i - 1) + ".events.v0");
      String input = i % 4 == 0 ? name + ".requests" : null;
      if (input != null) topics.add(new NewTopic(input, 1, (short) 1));

      if (input != null) runs.add(() -> run(args[0], name + "-" + UUID.randomUUID() + "-1", TRANSACTIONS, outputs, name, input));
      else if (i % 25 != 2) runs.add(() -> run(args[0], name + "-0", TRANSACTIONS, outputs, null, null));
      else {
        for (int checkpoint = 1; checkpoint <= CHECKPOINTS; checkpoint++) {
          String id = name + "-0-" + checkpoint;
          runs.add(() -> run(args[0], id, 1, outputs, null, null));
        }
      }
    }
    try (var admin = Admin.create(Map.of("bootstrap.servers", args[0]))) {
      admin.createTopics(topics).all().get();
    }
    var pool = Executors.newFixedThreadPool(16);
    for (var result : pool.invokeAll(runs)) result.get();
    pool.shutdown();
  }

  @SuppressWarnings("removal")
  private static Void run(String brokers, String id, int transactions, List<String> outputs, String group, String input) {
    Map<String, Object> config = Map.of("bootstrap.servers", brokers, "transactional.id", id, "retry.backoff.ms", 20, "enable.metrics.push", false);
    try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      for (int i = 0; i < transactions; i++) {
        producer.beginTransaction();
        for (String topic : outputs) producer.send(new ProducerRecord<>(topic, "value"));
        if (input != null) {
          producer.sendOffsetsToTransaction(Map.of(new TopicPartition(input, 0), new OffsetAndMetadata(i)), new ConsumerGroupMetadata(group));
        }
        producer.commitTransaction();
      }
    }
    return null;
  }
}
