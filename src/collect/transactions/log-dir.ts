import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { OFFSETS_TOPIC } from '../../migrate/transactions/id-history.ts';
import { groupBy, sumOf, unique } from '../../model/collections.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { readUserText } from '../../settings/user-file.ts';
import { readBatchFile } from '../../sources/kafka/batches/batch-file.ts';
import type { LogKind, LogPlace, LogReader } from './log-reader.ts';

const SEGMENT_NAME = /^(\d{20})\.log$/;
const PARTITION_FOLDER = /^(.+)-(\d+)$/;

interface Segment {
  path: string;
  baseOffset: number;
  bytes: number;
}

/** One partition, as a list of segments for each replica that was copied. */
export interface CopiedPartition {
  kind: LogKind;
  /** Undefined for segments that lie loose in the folder. */
  partition: number | undefined;
  replicas: Segment[][];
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
    (error: unknown) => {
      throw new UsageError(`Cannot read the folder ${folder}: ${messageOf(error)}.`, 'Check --log-dir.');
    },
  );
  const segmentsByFolder = groupBy(
    paths.filter((path) => SEGMENT_NAME.test(basename(path))),
    dirname,
  );
  const kinds = new Map<string | undefined, LogKind>([
    [stateTopic, 'state'],
    [OFFSETS_TOPIC, 'offsets'],
  ]);
  const partitions = new Map<string, CopiedPartition>();
  for (const [path, files] of segmentsByFolder) {
    const [, topic, number] = PARTITION_FOLDER.exec(basename(resolve(path))) ?? [];
    const kind = kinds.get(topic) ?? (resolve(path) === resolve(folder) ? 'state' : undefined);
    if (!kind) continue;
    const partition = kinds.has(topic) ? Number(number) : undefined;
    const copied = partitions.get(`${kind} ${partition}`) ?? { kind, partition, replicas: [] };
    copied.replicas.push(await Promise.all(files.map(segmentAt)));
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

async function segmentAt(path: string): Promise<Segment> {
  return { path, baseOffset: Number.parseInt(basename(path), 10), bytes: (await stat(path)).size };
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
  return sumOf(replicas.flat(), ({ bytes }) => bytes);
}

/** Reads the largest replica, which compaction has thinned least, and then what the others have beyond its end. */
export async function readCopiedPartition(
  reader: LogReader,
  { kind, replicas }: CopiedPartition,
  signal: AbortSignal,
): Promise<void> {
  const sizeOf = (segments: Segment[]): number => sumOf(segments, ({ bytes }) => bytes);
  const place: LogPlace = { kind, label: '', position: 0 };
  for (const segments of replicas.toSorted((a, b) => sizeOf(b) - sizeOf(a))) {
    for (const [index, segment] of segments.entries()) {
      place.label = segment.path;
      await readSegment(reader, segment, place, segments[index + 1]?.baseOffset ?? Number.MAX_SAFE_INTEGER, signal);
    }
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
