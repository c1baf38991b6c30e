import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addDays, DAY_MS, dayOf, HOUR_MS, MINUTE_MS, startOfDay } from '../../../src/model/time.ts';
import type { UsageDay } from '../../../src/model/usage.ts';
import { type BackfilledSeries, everyStep } from '../../rig/prometheus.ts';
import { scratchFolder } from '../../support/cli.ts';

export const DAY = addDays(dayOf(Date.now()), -10);
export const START = startOfDay(DAY);
export const END = START + DAY_MS;
export const NOW = END + 2 * HOUR_MS;
export const hour = (count: number) => START + count * HOUR_MS;
export const minutes = (from: number, until: number, value: Parameters<typeof everyStep>[3]) =>
  everyStep(from, until, MINUTE_MS, value);
export const always = (value: Parameters<typeof everyStep>[3]) => minutes(START - HOUR_MS, NOW, value);

export type Samples = BackfilledSeries['samples'];

export const counting = (perMinute: number, since: number) => (at: number) =>
  1e9 + ((at - since) / MINUTE_MS) * perMinute;

export function settingsFile(content: object): string {
  const path = join(scratchFolder(), 'topicwise.yaml');
  writeFileSync(path, JSON.stringify(content));
  return path;
}

export function byTopic(day: UsageDay, values: Float64Array | undefined): Record<string, number> {
  return Object.fromEntries(day.topics.map((topic, at) => [topic, values?.[at] ?? Number.NaN]));
}

export const received = (day: UsageDay) => byTopic(day, day.receivedBytes);
