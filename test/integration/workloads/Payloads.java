import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Fills topics with seeded payloads of four shapes: a month of history, and live traffic with and without zstd. */
public class Payloads {
  static final long DAY = 86_400_000L;
  static final List<String> SHAPES = List.of("json", "avro", "random", "skewed");
  static final String[] WORDS = {"created", "paid", "packed", "shipped", "delivered", "returned", "express", "standard"};
  static final Random random = new Random(7);
  static String bootstrap;

  public static void main(String[] args) throws Exception {
    bootstrap = args[0];
    writeHistory();
    writeLive();
  }

  static KafkaProducer<byte[], byte[]> producer(String codec, int lingerMs) {
    Map<String, Object> config = new HashMap<>(Map.of("bootstrap.servers", bootstrap, "compression.type", codec, "linger.ms", lingerMs));
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  static void writeHistory() {
    long now = System.currentTimeMillis();
    try (var producer = producer("none", 20)) {
      for (String name : List.of("json", "avro", "random", "skewed", "growing", "future", "slow")) {
        int count = name.equals("slow") ? 1500 : name.equals("avro") ? 60_000 : 24_000;
        for (int i = 0; i < count; i++) {
          double age = 1 - (i + 1.0) / count;
          long timestamp = now - (long) (30 * DAY * (name.equals("growing") ? age * age : age));
          if (name.equals("future") && i == count / 3) timestamp = now + 365 * DAY;
          int partition = name.equals("future") ? 0 : partitionOf(name);
          byte[] value = payload(name);
          // The last week's records are three times as large.
          if (name.equals("skewed") && timestamp > now - 7 * DAY) value = new String(value).repeat(3).getBytes();
          producer.send(new ProducerRecord<>("history-" + name, partition, timestamp, null, value));
        }
      }
    }
  }

  /** Both topics of a pair get the same records at the same moments, from as many producers. */
  static void writeLive() throws Exception {
    var plain = List.of(producer("none", 0), producer("none", 0), producer("none", 0));
    var packed = List.of(producer("zstd", 50), producer("zstd", 50), producer("zstd", 50));
    for (int tick = 0; tick < 1500; tick++) {
      for (String shape : SHAPES) {
        for (String pace : tick % 12 == 0 ? List.of("fast", "slow") : List.of("fast")) {
          int writer = shape.equals("skewed") ? random.nextInt(3) : 0;
          int partition = partitionOf(shape);
          byte[] key = uuid().getBytes();
          byte[] value = payload(shape);
          plain.get(writer).send(new ProducerRecord<>(pace + "-" + shape, partition, key, value));
          packed.get(writer).send(new ProducerRecord<>(pace + "-" + shape + "-zstd", partition, key, value));
        }
      }
      Thread.sleep(random.nextInt(6));
    }
    plain.forEach(KafkaProducer::close);
    packed.forEach(KafkaProducer::close);
  }

  static int partitionOf(String shape) {
    return random.nextDouble() < (shape.equals("skewed") ? 0.9 : 0.5) ? 0 : 1;
  }

  static byte[] payload(String shape) {
    return switch (shape) {
      case "avro" -> avro();
      case "random" -> noise(500);
      case "skewed" -> json(random.nextInt(20) == 0 ? 60 : 1);
      default -> json(4);
    };
  }

  static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }

  static String uuid() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  static String word() {
    return WORDS[random.nextInt(WORDS.length)];
  }

  static byte[] json(int lines) {
    var text = new StringBuilder("{\"order_id\":\"" + uuid() + "\",\"status\":\"" + word() + "\",\"currency\":\"EUR\",\"lines\":[");
    for (int i = 0; i < lines; i++) {
      text.append(i == 0 ? "" : ",").append("{\"product_code\":\"SKU-" + random.nextInt(100_000) + "\",\"quantity\":" + random.nextInt(9));
      text.append(",\"unit_price_cents\":" + random.nextInt(20_000) + ",\"delivery\":\"" + word() + "\"}");
    }
    return text.append("]}").toString().getBytes();
  }

  /** Avro's binary encoding of such an order, after the registry's five bytes. */
  static byte[] avro() {
    var out = new ByteArrayOutputStream();
    out.writeBytes(new byte[] {0, 0, 1, -122, -95});
    for (String text : List.of(uuid(), word(), "EUR")) writeString(out, text);
    writeLong(out, System.currentTimeMillis());
    writeLong(out, 4);
    for (int i = 0; i < 4; i++) {
      writeString(out, "SKU-" + random.nextInt(100_000));
      writeLong(out, random.nextInt(9));
      out.writeBytes(ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putDouble(random.nextInt(20_000) / 100.0).array());
      writeString(out, word());
    }
    writeLong(out, 0);
    return out.toByteArray();
  }

  static void writeString(ByteArrayOutputStream out, String text) {
    writeLong(out, text.length());
    out.writeBytes(text.getBytes());
  }

  static void writeLong(ByteArrayOutputStream out, long value) {
    long rest = value << 1;
    for (; rest >= 0x80; rest >>>= 7) out.write((int) (rest & 0x7f | 0x80));
    out.write((int) rest);
  }
}
