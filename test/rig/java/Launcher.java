import java.util.Arrays;

/** Runs another main class, and halts when the process that started it is gone, even after a SIGKILL. */
public class Launcher {
  public static void main(String[] args) throws Throwable {
    long parent = Long.parseLong(args[0]);
    Thread watch = new Thread(() -> haltWithout(parent), "parent-watch");
    watch.setDaemon(true);
    watch.start();
    var main = Class.forName(args[1]).getMethod("main", String[].class);
    main.setAccessible(true);
    try {
      main.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
    } catch (java.lang.reflect.InvocationTargetException failure) {
      failure.getCause().printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static void haltWithout(long parent) {
    try {
      while (ProcessHandle.current().parent().map(ProcessHandle::pid).orElse(-1L) == parent) Thread.sleep(500);
    } catch (InterruptedException interrupted) {
      return;
    }
    Runtime.getRuntime().halt(1);
  }
}
