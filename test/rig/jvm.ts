import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';

/** Tests start many short-lived JVMs on few cores, so start-up time matters more than peak speed. */
const QUICK_START = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData', '-Xss512k', '-Xms128m'];

const LOGGING = [
  '-Xlog:disable',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
];

const KEPT_OUTPUT_CHARACTERS = 200_000;

export interface JavaProcess {
  child: ChildProcessWithoutNullStreams;
  /** The latest part of its standard output and error. */
  output(): string;
  /** Resolves once the output matches, and rejects if the process ends first. */
  waitForOutput(pattern: RegExp): Promise<void>;
  /** Its exit code, or null after a signal. */
  exited: Promise<number | null>;
  /** SIGTERM, which runs shutdown hooks. */
  stop(): Promise<void>;
  /** SIGKILL. */
  kill(): Promise<void>;
}

export interface JvmCommand {
  classPath: string[];
  mainClass: string;
  args: string[];
  /** These follow the defaults, and so override them. */
  flags: string[];
}

/** Starts a JVM that ends with this process, however this process ends. */
export function spawnJvm({ classPath, mainClass, args, flags }: JvmCommand): JavaProcess {
  const jvm = [...QUICK_START, '-Xmx1g', '-Dfile.encoding=UTF-8', ...LOGGING, ...flags, '-cp', classPath.join(':')];
  const child = spawn('java', [...jvm, 'Launcher', String(process.pid), mainClass, ...args]);
  const streams = [child.stdout, child.stderr];
  let output = '';
  for (const stream of streams) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT_CHARACTERS);
    });
  }
  const exited = once(child, 'close').then(([code]) => code as number | null);

  function waitForOutput(pattern: RegExp): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (!pattern.test(output)) return;
        for (const stream of streams) stream.off('data', check);
        resolve();
      };
      for (const stream of streams) stream.on('data', check);
      check();
      exited.then(() => reject(new Error(`${mainClass} ended before it printed ${pattern}:\n${output}`)), reject);
    });
  }

  async function end(signal: NodeJS.Signals): Promise<void> {
    child.kill(signal);
    await exited;
  }

  return { child, output: () => output, waitForOutput, exited, stop: () => end('SIGTERM'), kill: () => end('SIGKILL') };
}

/** All of the standard output of a process that has to succeed. */
export async function resultOf(java: JavaProcess): Promise<string> {
  let stdout = '';
  java.child.stdout.on('data', (text: string) => {
    stdout += text;
  });
  const code = await java.exited;
  if (code !== 0) throw new Error(`Java ended with code ${code}:\n${java.output()}`);
  return stdout;
}
