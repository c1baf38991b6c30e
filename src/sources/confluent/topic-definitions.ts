import { z } from 'zod';
import { groupBy } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import { attempt, type Evidence, measured } from '../../model/evidence.ts';
import type { HttpReader } from '../http/reader.ts';
import { route } from '../http/service.ts';
import { NEEDS_CLUSTER_ADMIN as whenDenied } from './acls.ts';

const UNKNOWN_TOPIC = 40403;
/** Up to here, a call for each topic is quicker than the one call that gives every config of every topic. */
const MOST_SINGLE_READS = 50;

const configRow = z.object({
  topic_name: z.string(),
  name: z.string(),
  value: z.string().nullish(),
  source: z.string().nullish(),
  is_default: z.boolean().nullish(),
  is_read_only: z.boolean().nullish(),
});
type ConfigRow = z.infer<typeof configRow>;

/** Only an "unknown topic" proves absence. A topic that the key may not see gives a denial. */
export async function restTopicExists(rest: HttpReader, topic: string): Promise<boolean> {
  try {
    await rest.get(route`/topics/${topic}`, { schema: z.object({ topic_name: z.string() }), whenDenied });
    return true;
  } catch (error) {
    if (error instanceof SourceError && error.code === UNKNOWN_TOPIC) return false;
    throw error;
  }
}

/** By topic, the configs that are set on it and can be given again when it is created. */
export async function readRestOverrides(
  rest: HttpReader,
  topics: string[],
): Promise<Map<string, Evidence<Map<string, string>>>> {
  const read = (path: string): Promise<ConfigRow[]> =>
    rest.getRows(path, { row: configRow, keep: isOverride, whenDenied, patience: 4 });
  const bulk = topics.length > MOST_SINGLE_READS ? await attempt(() => read('/topics/-/configs')) : undefined;
  if (bulk?.measured) {
    const byTopic = groupBy(bulk.value, (row) => row.topic_name);
    return new Map(topics.map((topic) => [topic, measured(valuesOf(byTopic.get(topic) ?? []))]));
  }
  const singles = topics.map(
    async (topic) => [topic, await attempt(async () => valuesOf(await read(route`/topics/${topic}/configs`)))] as const,
  );
  return new Map(await Promise.all(singles));
}

function isOverride({ name, value, source, is_default: isDefault, is_read_only: isReadOnly }: ConfigRow): boolean {
  // Confluent lists it as set on every topic. A new topic gets it unasked, and is refused if it asks.
  if (name === 'confluent.topic.type' && value === 'standard') return false;
  return !isReadOnly && (source ? source === 'DYNAMIC_TOPIC_CONFIG' : isDefault === false);
}

function valuesOf(rows: ConfigRow[]): Map<string, string> {
  return new Map(rows.flatMap(({ name, value }) => (typeof value === 'string' ? [[name, value]] : [])));
}
