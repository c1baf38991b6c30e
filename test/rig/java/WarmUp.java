import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Arrays;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** Uses a broker and its clients once, so that the JVM can archive their classes. Arguments: address, then Broker's. */
public class WarmUp {
  private static final String[] COMMANDS = {
    "{'op':'createTopics','topics':[{'name':'t'}]}",
    "{'op':'produce','records':[{'topic':'t','value':'v'}],'transactionalId':'x','outcome':'commit'}",
    "{'op':'commitOffsets','group':'g','offsets':[{'topic':'t','partition':0,'offset':0}]}",
    "{'op':'startConsumer','handle':1,'group':'a','topics':['t'],'protocol':'classic'}",
    "{'op':'startConsumer','handle':2,'group':'b','topics':['t'],'protocol':'consumer'}",
    "{'op':'readTopic','topic':'t'}",
  };

  public static void main(String[] args) throws Exception {
    Broker.format(Arrays.copyOfRange(args, 1, args.length));
    new KafkaRaftServer(KafkaConfig.fromProps(Utils.loadProps(args[1])), Time.SYSTEM).startup();
    Clients clients = new Clients(args[0]);
    for (String command : COMMANDS) clients.run(new ObjectMapper().readTree(command.replace('\'', '"')));
    System.exit(0);
  }
}
