import type { Collection, Item, Literal } from '../model/syntax.ts';

/** What an expression comes to. Each part remembers where it is written, so that an edit can find it. */
export type Value = Text | Entries | Unknown | { kind: 'null' };

export interface Text {
  kind: 'text';
  text: string;
  /** Absent where it is computed. */
  literal?: Literal;
  /** It rests on a variable's default, which whoever applies the files may override. */
  assumed?: boolean;
}

export interface Entry {
  key: string;
  value: Value;
  /** The entry exists because this is written. */
  item?: Item;
}

export interface Entries {
  kind: 'list' | 'map';
  entries: Entry[];
  /** Absent where it is computed. */
  collection?: Collection;
  /** As for a text. There may be other entries altogether. */
  assumed?: boolean;
}

export interface Unknown {
  kind: 'unknown';
  /** What went into it. */
  inputs: Value[];
}

export const NULL: Value = { kind: 'null' };

export function unknown(...inputs: Value[]): Value {
  return { kind: 'unknown', inputs };
}

export function text(value: string | number | boolean, inputs: Value[] = []): Value {
  return { kind: 'text', text: String(value), assumed: inputs.some(isAssumed) };
}

export function isAssumed(value: Value | undefined): boolean {
  return value !== undefined && 'assumed' in value && value.assumed === true;
}

/** The value, assumed if any of those that chose or made it is. */
export function restingOn(value: Value, inputs: Value[]): Value {
  return inputs.some(isAssumed) ? asAssumed(value) : value;
}

export function asAssumed(value: Value): Value {
  return value.kind === 'text' || hasEntries(value) ? { ...value, assumed: true } : value;
}

export function hasEntries(value: Value | undefined): value is Entries {
  return value?.kind === 'list' || value?.kind === 'map';
}

export function knownText(value: Value | undefined): string | undefined {
  return value?.kind === 'text' ? value.text : undefined;
}

export function listOf(entries: Omit<Entry, 'key'>[]): Entries {
  return { kind: 'list', entries: entries.map((entry, at) => ({ ...entry, key: String(at) })) };
}

/** Of two entries with one key, the later wins. */
export function mapOf(entries: Entry[]): Entries {
  return { kind: 'map', entries: [...new Map(entries.map((entry) => [entry.key, entry])).values()] };
}

const indexes = new WeakMap<Entries, Map<string, Value>>();

export function entryOf(within: Entries, key: string): Value | undefined {
  const index = indexes.get(within) ?? new Map(within.entries.map((entry) => [entry.key, entry.value]));
  indexes.set(within, index);
  return index.get(key);
}

/** Every written item that a value is made from. */
export function itemsBehind(value: Value, found = new Set<Item>()): Set<Item> {
  if (value.kind === 'unknown') for (const input of value.inputs) itemsBehind(input, found);
  for (const { item, value: inner } of hasEntries(value) ? value.entries : []) {
    if (item) found.add(item);
    itemsBehind(inner, found);
  }
  return found;
}
