import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Formats the log directory if it is new and starts the broker, in one JVM. Arguments: properties file, format flags. */
public class Broker {
  public static void main(String[] args) {
    format(args);
    kafka.Kafka.main(new String[] {args[0]});
  }

  static void format(String[] args) {
    List<String> command = new ArrayList<>(List.of("format", "--ignore-formatted", "--config"));
    command.addAll(Arrays.asList(args));
    int status = kafka.tools.StorageTool.execute(command.toArray(String[]::new), System.out);
    if (status != 0) System.exit(status);
  }
}
