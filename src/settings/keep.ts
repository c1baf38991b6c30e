import { z } from 'zod';
import { isDay } from '../model/time.ts';
import { topicGlob } from './globs.ts';
import { SettingGroup } from './setting.ts';
import { structure } from './types.ts';

const keepRule = z.strictObject({
  topic: topicGlob,
  reason: z
    .string()
    .trim()
    .min(1)
    .transform((reason) => reason.replace(/\s+/g, ' ')),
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
