import { z } from 'zod';
import { unlessNotFound } from '../http/absence.ts';
import { route } from '../http/service.ts';
import { type FlinkApi, statementsPath } from './flink.ts';

/** Loose, because an update sends the whole object back, with the fields that we do not know. */
const wholeStatement = z.looseObject({
  metadata: z.looseObject({ uid: z.string().nullish() }).nullish(),
  spec: z.looseObject({ statement: z.string().nullish(), stopped: z.boolean().nullish() }),
  status: z.looseObject({ phase: z.string() }).nullish(),
});

export interface LiveStatement {
  uid: string | undefined;
  sql: string;
  phase: string;
  /** Whether a stop has been asked for. The phase follows later. */
  stopped: boolean;
  whole: z.infer<typeof wholeStatement>;
}

export function statementPath(api: FlinkApi, name: string): string {
  return statementsPath(api) + route`/${name}`;
}

export async function readStatement(api: FlinkApi, name: string): Promise<LiveStatement | undefined> {
  const whole = await unlessNotFound(api.reader.get(statementPath(api, name), { schema: wholeStatement }));
  if (!whole) return undefined;
  const { metadata, spec, status } = whole;
  return {
    uid: metadata?.uid ?? undefined,
    sql: spec.statement ?? '',
    phase: status?.phase ?? 'PENDING',
    stopped: spec.stopped === true,
    whole,
  };
}
