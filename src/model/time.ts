export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** The mean length of a month, which turns daily and hourly rates into monthly ones. */
export const DAYS_PER_MONTH = 30.44;

/** A UTC day, written `YYYY-MM-DD`. Such strings sort in time order. */
export type Day = string;

/** Formatting and parsing dates is slow, and a year of fifty clusters asks for the same few days again and again. */
const knownDays = new Map<number, Day>();
const knownStarts = new Map<Day, number>();
const MOST_KNOWN = 4096;

function remembered<K, V>(known: Map<K, V>, key: K, value: V): V {
  if (known.size < MOST_KNOWN) known.set(key, value);
  return value;
}

export function dayOf(epochMs: number): Day {
  const index = Math.floor(epochMs / DAY_MS);
  return knownDays.get(index) ?? remembered(knownDays, index, new Date(epochMs).toISOString().slice(0, 10));
}

export function startOfDay(day: Day): number {
  return knownStarts.get(day) ?? remembered(knownStarts, day, Date.parse(`${day}T00:00:00Z`));
}

export function addDays(day: Day, count: number): Day {
  return dayOf(startOfDay(day) + count * DAY_MS);
}

/** Every day from `first` to `last`, both included. */
export function daysBetween(first: Day, last: Day): Day[] {
  const start = startOfDay(first);
  const count = (startOfDay(last) - start) / DAY_MS + 1;
  return Array.from({ length: Math.max(0, count) }, (_, index) => dayOf(start + index * DAY_MS));
}

export function isDay(text: string): boolean {
  return /^\d{4}-\d{2}-\d{2}$/.test(text) && !Number.isNaN(startOfDay(text)) && dayOf(startOfDay(text)) === text;
}

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d{3}Z$/, 'Z');
}

/** The time as it stands in file names: `20270102_161023`. */
export function fileStamp(epochMs: number): string {
  return isoTime(epochMs).replace(/[-:Z]/g, '').replace('T', '_');
}
