import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { OFFSETS_TOPIC } from '../../migrate/transactions/id-history.ts';
import { Ledger } from '../../migrate/transactions/ledger.ts';
import { groupBy, sumOf, unique } from '../../model/collections.ts';
import { messageOf, systemCodeOf, UsageError } from '../../model/errors.ts';
import { readUserText } from '../../settings/user-file.ts';
import { readBatchFile } from '../../sources/kafka/batches/batch-file.ts';
import { type LogKind, type LogPlace, LogReader } from './log-reader.ts';

const SEGMENT_NAME = /^\d{20}\.log$/;
const INDEX_NAME = /^\d{20}\.index$/;
/** Compaction empties a log's first segment, but never removes it. */
const FIRST_SEGMENT = `${'0'.repeat(20)}.log`;
const PARTITION_FOLDER = /^(.+)-(\d+)$/;

interface Segment {
  path: string;
  baseOffset: number;
  bytes: number;
}

/** One broker's folder of a partition. */
interface Replica {
  segments: Segment[];
  /** The path of a segment that the broker had, and that was not copied. */
  lacks: string | undefined;
}

export interface CopiedPartition {
  kind: LogKind;
  /** Undefined for segments that lie loose in the folder. */
  partition: number | undefined;
  replicas: Replica[];
}

export interface CopiedLogs {
  /** From `meta.properties`, where that was copied too. */
  clusterId: string | undefined;
  partitions: CopiedPartition[];
}

/** Finds the partition folders of both logs at any depth, so that each broker's copy can have a folder of its own. */
export async function findCopiedLogs(folder: string, stateTopic: string): Promise<CopiedLogs> {
  const paths = await readdir(folder, { recursive: true }).then(
    (names) => names.sort().map((name) => join(folder, name)),
    (error: unknown) => unreadable(folder, error),
  );
  const kinds = new Map<string | undefined, LogKind>([
    [stateTopic, 'state'],
    [OFFSETS_TOPIC, 'offsets'],
  ]);
  const partitions = new Map<string, CopiedPartition>();
  for (const [path, files] of groupBy(paths, dirname)) {
    if (!files.some((file) => SEGMENT_NAME.test(basename(file)))) continue;
    const [, topic, number] = PARTITION_FOLDER.exec(basename(resolve(path))) ?? [];
    const kind = kinds.get(topic) ?? (resolve(path) === resolve(folder) ? 'state' : undefined);
    if (!kind) continue;
    const partition = kinds.has(topic) ? Number(number) : undefined;
    const copied = partitions.get(`${kind} ${partition}`) ?? { kind, partition, replicas: [] };
    copied.replicas.push(await replicaIn(path, files));
    partitions.set(`${kind} ${partition}`, copied);
  }
  if (![...partitions.values()].some(({ kind }) => kind === 'state')) {
    throw new UsageError(
      `${folder} holds no segment of ${stateTopic}.`,
      `Copy the folders ${stateTopic}-* and ${OFFSETS_TOPIC}-* from each broker's log.dirs into it.`,
    );
  }
  return { clusterId: clusterIdIn(paths), partitions: [...partitions.values()] };
}

async function replicaIn(folder: string, files: string[]): Promise<Replica> {
  const named = (pattern: RegExp): string[] => files.filter((file) => pattern.test(basename(file)));
  const copied = new Set(named(SEGMENT_NAME));
  const expected = [join(folder, FIRST_SEGMENT), ...named(INDEX_NAME).map((file) => file.replace(/index$/, 'log'))];
  return { segments: await Promise.all([...copied].map(segmentAt)), lacks: expected.find((file) => !copied.has(file)) };
}

async function segmentAt(path: string): Promise<Segment> {
  const { size } = await stat(path).catch((error: unknown) => unreadable(path, error));
  return { path, baseOffset: Number.parseInt(basename(path), 10), bytes: size };
}

function unreadable(path: string, error: unknown): never {
  if (systemCodeOf(error) === undefined) throw error;
  throw new UsageError(
    `Cannot read ${path}: ${messageOf(error)}.`,
    'Check --log-dir. A running broker replaces its files as it compacts them, so read a copy.',
  );
}

function clusterIdIn(paths: string[]): string | undefined {
  const files = paths.filter((path) => basename(path) === 'meta.properties');
  const ids = unique(
    files.flatMap((path) => /^cluster\.id=(\S+)/m.exec(readUserText(path, 'the cluster id'))?.[1] ?? []),
  );
  if (ids.length <= 1) return ids[0];
  throw new UsageError(`The files come from several clusters: ${ids.join(', ')}.`, 'Give --log-dir those of one.');
}

export function bytesOf({ replicas }: CopiedPartition): number {
  return sumOf(
    replicas.flatMap(({ segments }) => segments),
    ({ bytes }) => bytes,
  );
}

/** Reads the replica that has lost least, then what the others have beyond its end. Gives the offset that it came to. */
export async function readCopiedPartition(
  reader: LogReader,
  { kind, replicas }: CopiedPartition,
  signal: AbortSignal,
): Promise<number> {
  const lacking = replicas.flatMap(({ lacks }) => lacks ?? []);
  if (lacking.length === replicas.length) {
    for (const path of lacking) reader.noteDamage(`${dirname(path)} lacks the segment ${basename(path)}.`);
  }
  const ranked: { replica: Replica; lost: number }[] = [];
  for (const replica of replicas) {
    ranked.push({ replica, lost: replicas.length > 1 ? await countLostRecords(replica, kind, signal) : 0 });
  }
  const place: LogPlace = { kind, label: '', position: 0 };
  for (const { replica } of ranked.sort((a, b) => a.lost - b.lost)) await readReplica(reader, replica, place, signal);
  return place.position;
}

/** Each broker compacts by itself, and size does not tell how far: a replica that was copied later is longer. */
async function countLostRecords(replica: Replica, kind: LogKind, signal: AbortSignal): Promise<number> {
  const ledger = new Ledger();
  const place: LogPlace = { kind, label: '', position: 0 };
  await readReplica(new LogReader(ledger), replica, place, signal);
  return place.position - ledger.stateLog.records - ledger.offsetsLog.records;
}

async function readReplica(
  reader: LogReader,
  { segments }: Replica,
  place: LogPlace,
  signal: AbortSignal,
): Promise<void> {
  for (const [index, segment] of segments.entries()) {
    place.label = segment.path;
    const highest = segments[index + 1]?.baseOffset ?? Number.MAX_SAFE_INTEGER;
    await readSegment(reader, segment, place, highest, signal).catch((error: unknown) =>
      unreadable(segment.path, error),
    );
  }
}

async function readSegment(
  reader: LogReader,
  segment: Segment,
  place: LogPlace,
  highest: number,
  signal: AbortSignal,
): Promise<void> {
  const bounds = { lowest: segment.baseOffset, highest };
  let bytesRead = 0;
  for await (const batches of readBatchFile(segment.path)) {
    if (signal.aborted || !reader.read(batches, place, bounds)) return;
    bytesRead += batches.end;
  }
  if (bytesRead < segment.bytes) reader.noteDamage(`${segment.path}: The file ends in the middle of a record batch.`);
}
