import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { newClusterId, nodeProperties, writeProperties } from './broker-config.ts';
import { cachedFolder, runProgram } from './cache.ts';
import { type JavaProcess, resultOf, spawnJvm } from './jvm.ts';
import { freePort } from './ports.ts';

const POM = fileURLToPath(new URL('pom.xml', import.meta.url));
const RIG_SOURCES = fileURLToPath(new URL('java', import.meta.url));

export interface KafkaInstall {
  classPath: string[];
  jmxAgent: string;
  /** Class-data sharing, which spares each JVM from parsing and verifying Kafka's classes again. */
  classArchive: string;
}

let install: Promise<KafkaInstall> | undefined;

/** Fetches and builds whatever the cache lacks. */
export function ensureKafka(): Promise<KafkaInstall> {
  install ??= installKafka();
  return install;
}

async function installKafka(): Promise<KafkaInstall> {
  const javaVersion = await runProgram('javac', ['--version']);
  if (Number(/\d+/.exec(javaVersion)?.[0]) < 17) {
    throw new Error('Kafka 4 needs Java 17 or later. Install it with: sudo apt-get install openjdk-17-jdk-headless');
  }
  const jars = await fetchJars();
  const [jmxAgent = ''] = jars.filter((jar) => basename(jar).startsWith('jmx_prometheus'));
  const libraries = jars.filter((jar) => jar !== jmxAgent);
  const sources = (await readdir(RIG_SOURCES)).sort().map((name) => join(RIG_SOURCES, name));
  const classPath = [...libraries, await compile('rig', sources, libraries)];
  const archive = await cachedFolder('classes', [javaVersion, ...classPath], (draft) =>
    archiveClasses(draft, classPath),
  );
  return { classPath, jmxAgent, classArchive: join(archive, 'kafka.jsa') };
}

async function fetchJars(): Promise<string[]> {
  const copy = ['-q', '-B', '-f', POM, 'dependency:copy-dependencies', '-DincludeScope=runtime'];
  const folder = await cachedFolder('jars', [await readFile(POM)], (draft) =>
    runProgram('mvn', [...copy, `-DoutputDirectory=${draft}`]),
  );
  return (await readdir(folder)).sort().map((name) => join(folder, name));
}

/** Into a jar, since class-data sharing refuses folders on the class path. */
async function compile(name: string, sources: string[], classPath: string[]): Promise<string> {
  const contents = await Promise.all(sources.map((source) => readFile(source)));
  const folder = await cachedFolder(name, [...contents, ...classPath], async (draft) => {
    const classes = join(draft, 'classes');
    const flags = ['-J-XX:TieredStopAtLevel=1', '-proc:none', '-encoding', 'UTF-8', '-d', classes];
    await runProgram('javac', [...flags, '-cp', classPath.join(':'), ...sources]);
    await runProgram('jar', ['--create', '--file', join(draft, 'main.jar'), '-C', classes, '.']);
  });
  return join(folder, 'main.jar');
}

async function archiveClasses(folder: string, classPath: string[]): Promise<void> {
  const scratch = join(folder, 'warm-up');
  await mkdir(scratch);
  const port = await freePort();
  const layout = { nodeId: 1, brokerCount: 1, controllerPort: await freePort(), logDir: join(scratch, 'data') };
  const file = join(scratch, 'server.properties');
  await writeProperties(file, nodeProperties({ ...layout, ports: new Map([['plaintext', port]]) }));
  const args = [`127.0.0.1:${port}`, file, `--cluster-id=${newClusterId()}`];
  const flags = [`-XX:ArchiveClassesAtExit=${join(folder, 'kafka.jsa')}`];
  await resultOf(spawnJvm({ classPath, mainClass: 'WarmUp', args, flags }));
  await rm(scratch, { recursive: true });
}

/** Starts a class from Kafka's jars or from the rig. */
export async function startKafkaClass(
  mainClass: string,
  args: string[],
  { flags = [], jars = [] }: { flags?: string[]; jars?: string[] } = {},
): Promise<JavaProcess> {
  const { classPath, classArchive } = await ensureKafka();
  return spawnJvm({
    classPath: [...classPath, ...jars],
    mainClass,
    args,
    flags: [`-XX:SharedArchiveFile=${classArchive}`, ...flags],
  });
}

/** Runs one of Kafka's tools, such as `org.apache.kafka.tools.GetOffsetShell`, and gives its standard output. */
export async function runKafkaTool(mainClass: string, args: string[]): Promise<string> {
  return resultOf(await startKafkaClass(mainClass, args));
}

/** Starts a one-file Java program (in no package) with Kafka's clients, Streams and Jackson on its class path. */
export async function startJava(source: string | URL, args: string[], flags: string[] = []): Promise<JavaProcess> {
  return startKafkaClass(basename(String(source), '.java'), args, { flags, jars: [await jarOf(source)] });
}

/** The jar of such a file, as a broker needs it for a plug-in. */
export async function jarOf(source: string | URL): Promise<string> {
  const file = source instanceof URL ? fileURLToPath(source) : source;
  return compile(basename(file, '.java'), [file], (await ensureKafka()).classPath);
}

/** Runs such a program to its end, and gives its standard output. */
export async function runJava(source: string | URL, args: string[], flags: string[] = []): Promise<string> {
  return resultOf(await startJava(source, args, flags));
}
