import {
  type Entries,
  entryOf,
  hasEntries,
  knownText,
  listOf,
  mapOf,
  restingOn,
  text,
  unknown,
  type Value,
} from './values.ts';

/** Undefined where the result cannot be told. */
type Builtin = (args: Value[]) => Value | undefined;

const same: Builtin = ([value]) => value;

function onTexts(compute: (...texts: string[]) => string | number | boolean | undefined): Builtin {
  return (args) => {
    const texts = args.flatMap((arg) => knownText(arg) ?? []);
    const result = texts.length === args.length ? compute(...texts) : undefined;
    return result === undefined ? undefined : text(result, args);
  };
}

/** Past 2^53 our arithmetic would differ from Terraform's. */
function onNumbers(compute: (a: number, b: number) => number): Builtin {
  return onTexts((a, b) => [compute(Number(a), Number(b))].find(Number.isSafeInteger));
}

function onCollections(compute: (...collections: Entries[]) => Value | undefined): Builtin {
  return (args) => {
    const result = args.length > 0 && args.every(hasEntries) ? compute(...args) : undefined;
    return result && restingOn(result, args);
  };
}

function flattened(list: Entries): Entries['entries'] | undefined {
  const parts = list.entries.map((entry) => {
    if (entry.value.kind === 'unknown') return undefined;
    return entry.value.kind === 'list' ? flattened(entry.value) : [entry];
  });
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

function setOf({ entries }: Entries): Value | undefined {
  const keyed = entries.flatMap((entry) => (entry.value.kind === 'text' ? { ...entry, key: entry.value.text } : []));
  return keyed.length === entries.length
    ? restingOn(
        mapOf(keyed),
        keyed.map(({ value }) => value),
      )
    : undefined;
}

/** The operators and functions of Terraform that people use to declare topics. Any other gives an unknown value. */
export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    '"': (args) => {
      const parts = args.filter((arg) => knownText(arg) !== '');
      return parts.length === 1 ? parts[0] : onTexts((...texts) => texts.join(''))(parts);
    },
    '?': ([condition, yes, no]) => {
      const chosen = knownText(condition) === 'true' ? yes : no;
      return condition?.kind === 'text' && chosen ? restingOn(chosen, [condition]) : undefined;
    },
    '==': (args) => equality(args, true),
    '!=': (args) => equality(args, false),
    '&&': onTexts((a, b) => a === 'true' && b === 'true'),
    '||': onTexts((a, b) => a === 'true' || b === 'true'),
    '!x': onTexts((a) => a !== 'true'),
    '-x': onNumbers((a) => -a),
    '+': onNumbers((a, b) => a + b),
    '-': onNumbers((a, b) => a - b),
    '*': onNumbers((a, b) => a * b),
    '/': onNumbers((a, b) => a / b),
    tostring: same,
    tonumber: same,
    tolist: same,
    tomap: same,
    // The one use is a resource that takes its settings as JSON, and the map is what we want of it.
    jsonencode: same,
    lower: onTexts((a = '') => a.toLowerCase()),
    upper: onTexts((a = '') => a.toUpperCase()),
    replace: onTexts((a = '', from = '', to = '') => (from.startsWith('/') ? undefined : a.split(from).join(to))),
    format: onTexts((pattern = '', ...values) =>
      /%[^sdv]/.test(pattern) ? undefined : pattern.replace(/%[sdv]/g, () => values.shift() ?? ''),
    ),
    join: ([separator, list]) =>
      separator && hasEntries(list)
        ? onTexts((by, ...texts) => texts.join(by))([separator, ...list.entries.map(({ value }) => value)])
        : undefined,
    length: onCollections(({ entries }) => text(entries.length)),
    toset: onCollections(setOf),
    keys: onCollections(({ entries }) => listOf(entries.map(({ key, item }) => ({ value: text(key), item })))),
    values: onCollections(({ entries }) => listOf(entries)),
    concat: onCollections((...lists) => listOf(lists.flatMap(({ entries }) => entries))),
    flatten: onCollections((list) => [flattened(list)].map((entries) => entries && listOf(entries))[0]),
    merge: (args) =>
      onCollections((...maps) => mapOf(maps.flatMap(({ entries }) => entries)))(
        args.filter(({ kind }) => kind !== 'null'),
      ),
    lookup: ([map, key, otherwise]) =>
      hasEntries(map) && key?.kind === 'text'
        ? restingOn(entryOf(map, key.text) ?? otherwise ?? unknown(), [map, key])
        : undefined,
    // A missing attribute is read as null, so both pass over it.
    try: (args) => args.find(({ kind }) => kind !== 'null') ?? args.at(-1),
    coalesce: (args) => args.find(({ kind }) => kind !== 'null'),
  }),
);

function equality([a, b]: Value[], wanted: boolean): Value | undefined {
  if (!a || !b || a.kind === 'unknown' || b.kind === 'unknown' || (hasEntries(a) && hasEntries(b))) return undefined;
  return text((a.kind === b.kind && knownText(a) === knownText(b)) === wanted, [a, b]);
}
