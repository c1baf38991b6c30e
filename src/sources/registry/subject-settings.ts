import { z } from 'zod';
import { unlessNotFound } from '../http/absence.ts';
import type { HttpReader } from '../http/reader.ts';
import { route } from '../http/service.ts';

/** The subject's own mode. Undefined where it follows the registry's. */
export async function readSubjectMode(api: HttpReader, subject: string): Promise<string | undefined> {
  return (await unlessNotFound(api.get(route`/mode/${subject}`, { schema: z.object({ mode: z.string() }) })))?.mode;
}

/** The subject's own compatibility settings. Undefined where it follows the registry's. */
export function readSubjectConfig(api: HttpReader, subject: string): Promise<Record<string, unknown> | undefined> {
  return unlessNotFound(api.get(route`/config/${subject}`, { schema: z.record(z.string(), z.unknown()) }));
}
