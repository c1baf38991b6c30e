import { type ZodType, z } from 'zod';
import { type Day, isDay } from '../model/time.ts';
import type { SettingType } from './setting.ts';

const TRUE_WORDS = ['true', 'yes', 'y', 'on', 't', '1'];
const FALSE_WORDS = ['false', 'no', 'n', 'off', 'f', '0'];

/** A type for one value that is written as text. `read` gives undefined for text that it does not accept. */
export function scalar<T>(
  placeholder: string,
  expected: string,
  read: (text: string) => T | undefined,
): SettingType<T> {
  return {
    placeholder,
    arity: 'one',
    parse(raw: unknown): T {
      const value = typeof raw === 'object' ? undefined : read(String(raw));
      if (value === undefined) throw new Error(`expected ${expected}`);
      return value;
    },
  };
}

export function parseBoolean(text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  if (TRUE_WORDS.includes(word)) return true;
  return FALSE_WORDS.includes(word) ? false : undefined;
}

export const boolean: SettingType<boolean> = {
  ...scalar('true|false', 'true or false', parseBoolean),
  arity: 'switch',
};

export function text(placeholder = 'text'): SettingType<string> {
  return scalar(placeholder, 'some text', (value) => (value === '' ? undefined : value));
}

export const path: SettingType<string> = text('path');

interface Range {
  min?: number;
  max?: number;
}

function numeric(
  noun: string,
  pattern: RegExp,
  { min = 0, max = Number.MAX_SAFE_INTEGER }: Range,
): SettingType<number> {
  const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
  return scalar('number', `${noun} ${range}`, (value) =>
    pattern.test(value.trim()) && Number(value) >= min && Number(value) <= max ? Number(value) : undefined,
  );
}

export function integer(range: Range = {}): SettingType<number> {
  return numeric('a whole number', /^-?\d+$/, range);
}

export function decimal(range: Range = {}): SettingType<number> {
  return numeric('a number, with a point for decimals,', /^-?(\d+\.?\d*|\.\d+)(e-?\d+)?$/i, range);
}

export function choice<const T extends string>(...choices: readonly T[]): SettingType<T> {
  return scalar(choices.join('|'), `one of ${choices.join(', ')}`, (value) =>
    choices.find((candidate) => candidate.toLowerCase() === value.trim().toLowerCase()),
  );
}

export const day: SettingType<Day> = scalar('YYYY-MM-DD', 'a date written YYYY-MM-DD', (value) =>
  isDay(value.trim()) ? value.trim() : undefined,
);

/** A day within a `structure`. */
export const date: ZodType<Day> = z.string().refine(isDay, 'expected a date written YYYY-MM-DD');

export const url: SettingType<string> = scalar('url', 'a URL that starts with https:// or http://', (value) =>
  /^https?:\/\//i.test(value.trim()) && URL.canParse(value.trim()) ? value.trim().replace(/\/+$/, '') : undefined,
);

const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h|d)/g;

/** Milliseconds, written as Go does (`90s`, `1h30m`), with `d` for days as well. Only 0 needs no unit. */
export const duration: SettingType<number> = scalar('duration', 'a duration such as 30s, 15m, 1h30m or 7d', (value) => {
  if (value === '0') return 0;
  if (value === '' || value.length > 100 || value.replace(DURATION_PART, '') !== '') return undefined;
  const parts = [...value.matchAll(DURATION_PART)];
  return parts.reduce((total, [, amount, unit = '']) => total + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
});

const SIZE_PREFIXES = ['', 'k', 'm', 'g', 't'];

/** Bytes, with an optional unit. As on the bill, a GB is 2^30 bytes. */
export const byteSize: SettingType<number> = scalar('size', 'a size such as 1048576, 500MB or 2GiB', (value) => {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgt])i?)?b?$/.exec(value.trim().toLowerCase());
  return match ? Math.round(Number(match[1]) * 1024 ** SIZE_PREFIXES.indexOf(match[2] ?? '')) : undefined;
});

/** Values separated by commas or line breaks, or given by repeating the flag, or a YAML list. */
export function commaList<T>(item: SettingType<T>): SettingType<T[]> {
  return {
    placeholder: `${item.placeholder},...`,
    arity: 'repeat',
    parse(raw: unknown): T[] {
      const parts = [raw].flat().flatMap((part) => (typeof part === 'string' ? part.split(/[,\n]/) : [part]));
      const values = parts.map((part) => (typeof part === 'string' ? part.trim() : part)).filter((part) => part !== '');
      if (values.length === 0 && parts.length > 0) throw new Error('expected at least one value');
      return values.map((value) => item.parse(value));
    },
  };
}

/** Values that may hold commas, such as paths: several after one flag (a shell glob), or one per repeat. */
export function several<T>(item: SettingType<T>): SettingType<T[]> {
  return {
    placeholder: item.placeholder,
    arity: 'variadic',
    parse: (raw) => [raw].flat().map((one) => item.parse(one)),
  };
}

/** A YAML section. Its scalars arrive as text, as written, so use `z.coerce.number()` and `z.stringbool()`. */
export function structure<T>(placeholder: string, schema: ZodType<T>): SettingType<T> {
  return {
    placeholder,
    arity: 'one',
    parse(raw: unknown): T {
      const result = schema.safeParse(raw);
      if (result.success) return result.data;
      const problems = result.error.issues.map(({ path: at, message }) =>
        at.length === 0
          ? message
          : `at ${at.map((key) => (typeof key === 'number' ? `item ${key + 1}` : String(key))).join(', ')}: ${message}`,
      );
      throw new Error(problems.slice(0, 3).join('; '));
    },
  };
}
