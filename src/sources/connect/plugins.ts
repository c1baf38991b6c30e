import { z } from 'zod';
import type { HttpReader } from '../http/reader.ts';
import { route } from '../http/service.ts';

/** The keys that a connector, transform or converter declares as passwords. Workers answer since Kafka 3.2. */
export async function readPasswordKeys(worker: HttpReader, plugin: string): Promise<string[]> {
  const schema = z.array(z.object({ name: z.string(), type: z.string().nullish() }));
  const keys = await worker.get(route`/connector-plugins/${plugin}/config`, { schema });
  return keys.filter(({ type }) => type === 'PASSWORD').map(({ name }) => name);
}
