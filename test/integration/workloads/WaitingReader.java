import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Waits at the end of every partition of some topics, in no group. Takes the brokers and the topics. */
public class WaitingReader {
  public static void main(String[] args) {
    Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
    try (var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      var partitions = Arrays.stream(args).skip(1)
          .flatMap(topic -> consumer.partitionsFor(topic).stream())
          .map(info -> new TopicPartition(info.topic(), info.partition()))
          .toList();
      consumer.assign(partitions);
      partitions.forEach(consumer::position);
      consumer.poll(Duration.ofSeconds(2));
      System.out.println("waiting");
      while (true) consumer.poll(Duration.ofSeconds(1));
    }
  }
}
