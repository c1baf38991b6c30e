/** What MirrorMaker 2 keeps in its own topics. A dedicated one has no API to ask. */

import { z } from 'zod';
import type { Connector } from '../../model/connector.ts';
import { SourceError } from '../../model/errors.ts';
import type { KafkaConnection } from './connection.ts';
import { readRecords } from './read-records.ts';

/** Both topics are compacted, but for their newest segment. */
const BYTE_BUDGET = 16 * 2 ** 20;

const storedConfig = z.object({ properties: z.record(z.string(), z.string().nullable()) });

/** The connectors in a Connect config topic, where the last record of a key counts. */
export async function readStoredConnectors(
  kafka: KafkaConnection,
  topic: string,
): Promise<Pick<Connector, 'name' | 'config'>[]> {
  const latest = new Map<string, string | undefined>();
  const { reachedEnd } = await readRecords(kafka, topic, {
    byteBudget: BYTE_BUDGET,
    visit({ key, value }) {
      const name = /^connector-(.+)$/.exec(key?.toString() ?? '')?.[1];
      if (name !== undefined) latest.set(name, value?.toString());
      return 'continue';
    },
  });
  const unreadable = new SourceError('cut_off', `The connectors in ${topic} could not be read.`, 'Run again.');
  if (!reachedEnd) throw unreadable;
  return [...latest].flatMap(([name, json]) => {
    if (json === undefined) return [];
    try {
      const entries = Object.entries(storedConfig.parse(JSON.parse(json)).properties);
      return { name, config: new Map(entries.map(([key, value]) => [key, value ?? ''])) };
    } catch {
      throw unreadable;
    }
  });
}

/** The source topics in an offset-syncs topic. A key is a name with its length before it, and a partition. */
export async function readSyncedTopics(kafka: KafkaConnection, topic: string): Promise<string[]> {
  const names = new Set<string>();
  await readRecords(kafka, topic, {
    byteBudget: BYTE_BUDGET,
    visit({ key }) {
      if (key && key.length > 2) names.add(key.toString('utf8', 2, 2 + key.readUInt16BE(0)));
      return 'continue';
    },
  });
  return [...names];
}
