import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/**
 * Two applications in one JVM. One counts orders by the country that a global table gives, and the other prints a
 * topic with no group. Arguments: brokers, state folder.
 */
public class Shop {
  public static void main(String[] args) {
    countOrders(args[0], args[1]);
    printRates(args[0]);
  }

  static void countOrders(String brokers, String stateFolder) {
    var builder = new StreamsBuilder();
    var countries = builder.globalTable("countries", Materialized.<String, String>as(Stores.inMemoryKeyValueStore("countries")));
    builder.<String, String>stream("orders")
        .join(countries, (key, code) -> code, (code, country) -> country)
        .groupBy((key, country) -> country)
        .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
        .toStream()
        .mapValues(count -> count.toString())
        .to("order-counts");
    var config = new StreamsConfig(Map.of(
        "bootstrap.servers", brokers,
        "application.id", "shop",
        "state.dir", stateFolder,
        "commit.interval.ms", 100,
        "session.timeout.ms", 6000,
        "heartbeat.interval.ms", 1000,
        "default.key.serde", Serdes.StringSerde.class,
        "default.value.serde", Serdes.StringSerde.class));
    new KafkaStreams(builder.build(), config).start();
  }

  static void printRates(String brokers) {
    var config = Map.<String, Object>of("bootstrap.servers", brokers, "auto.offset.reset", "earliest");
    var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    consumer.assign(List.of(new TopicPartition("rates", 0)));
    while (true) {
      for (var record : consumer.poll(Duration.ofSeconds(1))) System.out.println("rate " + record.value());
    }
  }
}
