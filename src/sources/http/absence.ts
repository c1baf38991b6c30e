import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { SourceError } from '../../model/errors.ts';
import type { HttpReader } from './reader.ts';

/** Undefined after a 404. */
export async function unlessNotFound<T>(reply: Promise<T>): Promise<T | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (error instanceof SourceError && error.status === 404) return undefined;
    throw error;
  }
}

/**
 * Lists hide what the key may not see, but asking for a made-up name is denied unless it may see any.
 * Even then, a DENY can hide single items.
 */
export async function seesAny(api: HttpReader, list: string): Promise<boolean> {
  try {
    await unlessNotFound(api.get(`${list}/${randomUUID()}`, { schema: z.unknown() }));
    return true;
  } catch (error) {
    if (error instanceof SourceError && error.status === 403) return false;
    throw error;
  }
}
