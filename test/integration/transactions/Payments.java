import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.state.Stores;

/** Two exactly-once applications. Arguments: `streams` or `copier`, the brokers, and a folder for state. */
public class Payments {
  public static void main(String[] args) {
    if (args[0].equals("streams")) process(args[1], args[2]);
    else copy(args[1]);
  }

  /** Runs until it is stopped. Its store counts refunds, so it stays idle while there are none. */
  private static void process(String brokers, String stateDir) {
    var builder = new StreamsBuilder();
    var requests = builder.stream("payment-requests", Consumed.with(Serdes.String(), Serdes.String()));
    requests.to("payments-approved");
    requests.to("payments-ledger");
    requests.filter((key, value) -> value.equals("refund")).groupByKey().count(Materialized.as(Stores.inMemoryKeyValueStore("refunds")));
    var config = new Properties();
    config.putAll(Map.of("application.id", "payments-processor", "bootstrap.servers", brokers, "processing.guarantee", "exactly_once_v2",
        "state.dir", stateDir, "enable.metrics.push", false));
    var streams = new KafkaStreams(builder.build(), config);
    streams.start();
  }

  /** Consumes, transforms and produces by hand, once, under an id that says nothing of its group. */
  private static void copy(String brokers) {
    try (var consumer = new KafkaConsumer<>(Map.of("bootstrap.servers", brokers, "group.id", "back-office", "enable.auto.commit", false,
            "auto.offset.reset", "earliest", "fetch.max.wait.ms", 20), new StringDeserializer(), new StringDeserializer());
        var producer = new KafkaProducer<>(Map.of("bootstrap.servers", brokers, "transactional.id", "nightly-copier"),
            new StringSerializer(), new StringSerializer())) {
      producer.initTransactions();
      consumer.subscribe(List.of("invoices"));
      ConsumerRecords<String, String> records;
      do records = consumer.poll(Duration.ofMillis(100));
      while (records.isEmpty());
      producer.beginTransaction();
      for (var record : records) producer.send(new ProducerRecord<>("invoices-archive", record.value().toUpperCase()));
      producer.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
      producer.commitTransaction();
    }
  }
}
