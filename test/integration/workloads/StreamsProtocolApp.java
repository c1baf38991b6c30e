import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/** Counts by value, in a group of the streams protocol. Arguments: brokers, application id, input, state folder. */
public class StreamsProtocolApp {
  public static void main(String[] args) {
    var builder = new StreamsBuilder();
    builder.<String, String>stream(args[2]).groupBy((key, value) -> value).count(Materialized.as(Stores.inMemoryKeyValueStore("counts")));
    var config = new StreamsConfig(Map.of(
        "bootstrap.servers", args[0],
        "application.id", args[1],
        "state.dir", args[3],
        "group.protocol", "streams",
        "application.server", "127.0.0.1:1",
        "commit.interval.ms", 100,
        "default.key.serde", Serdes.StringSerde.class,
        "default.value.serde", Serdes.StringSerde.class));
    new KafkaStreams(builder.build(), config).start();
  }
}
