import { z } from 'zod';
import { SourceError } from '../../model/errors.ts';
import type { HttpReader } from '../http/reader.ts';
import { route } from '../http/service.ts';

const UNKNOWN_TOPIC = 40403;

/** True only for the unknown-topic answer. A topic that the key may not see gives 403, whether or not it exists. */
export async function isUnknownTopic(rest: HttpReader, topic: string): Promise<boolean> {
  try {
    await rest.get(route`/topics/${topic}`, { schema: z.unknown() });
    return false;
  } catch (error) {
    if (error instanceof SourceError && error.code === UNKNOWN_TOPIC) return true;
    throw error;
  }
}
