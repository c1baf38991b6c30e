import { copyFile, readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { ConnectorMark } from '../model/connector.ts';
import { messageOf, systemCodeOf, UsageError } from '../model/errors.ts';

const FORMAT = 'topicwise-connector-state/1';

const markRow = z.object({
  clusterId: z.string(),
  name: z.string(),
  runtime: z.enum(['confluent', 'self-managed']),
  connectorId: z.string().optional(),
  offsetsDigest: z.string().optional(),
  stillSince: z.number().optional(),
  idleRuns: z.int().min(0),
  watch: z
    .object({
      lastLifeAt: z.number().optional(),
      silence: z.object({ since: z.number(), until: z.number(), doubtMs: z.number().min(0) }).optional(),
    })
    .optional(),
});
const stateFile = z.object({ format: z.literal(FORMAT), connectors: z.array(markRow) });

export type StoredMark = ConnectorMark & { clusterId: string };

/** Empty where there is no file yet, and undefined for a file that is not ours, such as idle_connectors.py's. */
export async function readConnectorState(path: string): Promise<StoredMark[] | undefined> {
  let text: string;
  try {
    text = await readFile(path, 'utf8');
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return [];
    throw new UsageError(`Cannot read the state file ${path}: ${messageOf(error)}.`, 'Check STATE_FILE.');
  }
  try {
    return text.trim() === '' ? [] : stateFile.parse(JSON.parse(text.trim())).connectors.map(markOf);
  } catch {
    return undefined;
  }
}

/** Keeps a copy of a file that we are about to replace without having understood it. */
export async function setAside(path: string, stamp: string): Promise<string> {
  const copy = `${path}.${stamp}.bak`;
  await copyFile(path, copy);
  return copy;
}

export function connectorStateText(marks: StoredMark[]): string {
  return `${JSON.stringify({ format: FORMAT, connectors: marks.map(markOf) }, undefined, 2)}\n`;
}

function markOf(row: z.infer<typeof markRow>): StoredMark {
  const { clusterId, name, runtime, connectorId, offsetsDigest, stillSince, idleRuns, watch } = row;
  return { clusterId, name, runtime, connectorId, offsetsDigest, stillSince, idleRuns, watch };
}
