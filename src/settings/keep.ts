import { z } from 'zod';
import { isDay } from '../model/time.ts';
import { SettingGroup } from './setting.ts';
import { structure } from './types.ts';

/** A rule that can match no legal name, such as `a, b`, would keep nothing without a word. */
function canMatchTopics(glob: string): boolean {
  return /^[\w.*?![\]^{},-]+$/.test(glob) && !glob.replace(/\{.*\}/, '').includes(',');
}

const keepRule = z.strictObject({
  topic: z.string().trim().refine(canMatchTopics, 'expected one topic name or glob, such as audit.* or {a,b}-v1'),
  reason: z.string().trim().min(1),
  until: z.string().refine(isDay, 'expected a date written YYYY-MM-DD').optional(),
});

export type KeepRule = z.infer<typeof keepRule>;

export const keepSettings = new SettingGroup('Topics to keep', {
  rules: {
    yaml: 'keep',
    type: structure('rules', z.array(keepRule)),
    help: 'Topics that are held whatever their traffic: a list of `topic` (a glob), `reason` and, optionally, `until` (the last day). Those of a cluster add to those at the top level.',
  },
});
