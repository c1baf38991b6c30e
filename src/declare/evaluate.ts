import { type Call, type Collection, type Expression, type Loop, type Reference, textOf } from '../model/syntax.ts';
import { BUILTINS } from './functions.ts';
import {
  type Entry,
  entryOf,
  hasEntries,
  knownText,
  listOf,
  mapOf,
  NULL,
  restingOn,
  text,
  unknown,
  type Value,
} from './values.ts';

export interface Scope {
  /** `var.x`, `local.x` or `path.x`. */
  named(root: string, name: string): Value | undefined;
  /** The content of a YAML or JSON file. */
  decoded(path: string): Expression | undefined;
  /** `each`, `count` and the names of enclosing loops. */
  bound: ReadonlyMap<string, Value>;
}

/** For YAML, JSON and variable files, which refer to nothing. */
export const NO_SCOPE: Scope = { named: () => undefined, decoded: () => undefined, bound: new Map() };

export function binding(scope: Scope, names: Record<string, Value>): Scope {
  return { ...scope, bound: new Map([...scope.bound, ...Object.entries(names)]) };
}

export function evaluate(expression: Expression | undefined, scope: Scope): Value {
  switch (expression?.type) {
    case undefined:
      return NULL;
    case 'literal':
      return expression.text === null ? NULL : { kind: 'text', text: expression.text, literal: expression };
    case 'list':
    case 'map':
      return collected(expression, scope);
    case 'reference':
      return followed(expression, scope);
    case 'call':
      return called(expression, scope);
    case 'for':
      return looped(expression, scope);
  }
}

function collected(collection: Collection, scope: Scope): Value {
  const entries = collection.items.map((item, at) => ({
    key: item.key ? knownText(evaluate(item.key, scope)) : String(at),
    value: evaluate(item.value, scope),
    item,
  }));
  // YAML's merge key brings in entries that are written elsewhere.
  const isKnown = (entry: { key: string | undefined }): entry is Entry => entry.key !== undefined && entry.key !== '<<';
  const known = entries.filter((entry) => isKnown(entry)) as Entry[];
  return known.length === entries.length
    ? { kind: collection.type, entries: known, collection }
    : unknown(listOf(entries));
}

function followed({ root, steps }: Reference, scope: Scope): Value {
  const keyOf = (step: string | Expression | undefined): string | undefined =>
    typeof step === 'object' ? knownText(evaluate(step, scope)) : step;
  const start = typeof root === 'string' ? scope.bound.get(root) : evaluate(root, scope);
  let value = start ?? scope.named(String(root), keyOf(steps[0]) ?? '') ?? unknown();
  for (const step of start ? steps : steps.slice(1)) {
    const key = typeof step === 'object' ? evaluate(step, scope) : text(step);
    if (value.kind === 'null') return value;
    // What is chosen by an assumed key may be something else altogether.
    if (!hasEntries(value) || key.kind !== 'text' || key.assumed) return unknown(value);
    value = restingOn(entryOf(value, key.text) ?? NULL, [value]);
  }
  return value;
}

function called({ name, args }: Call, scope: Scope): Value {
  const [first] = args;
  if (/^(yaml|json)decode$/.test(name) && first?.type === 'call' && first.name === 'file') {
    const path = textOf(first.args[0]) ?? knownText(evaluate(first.args[0], scope));
    const content = path === undefined ? undefined : scope.decoded(path);
    return content ? evaluate(content, NO_SCOPE) : unknown();
  }
  const values = args.map((arg) => evaluate(arg, scope));
  return BUILTINS.get(name)?.(values) ?? unknown(...values);
}

function looped(loop: Loop, scope: Scope): Value {
  const over = evaluate(loop.over, scope);
  if (!hasEntries(over)) return unknown(over);
  const entries: Entry[] = [];
  const choices: Value[] = [over];
  for (const { key, value, item } of over.entries) {
    const bound = [text(key), value].slice(-loop.names.length);
    const inner = binding(scope, Object.fromEntries(loop.names.map((name, at) => [name, bound[at] ?? NULL])));
    const passes = loop.condition ? evaluate(loop.condition, inner) : text(true);
    const newKey = loop.key ? evaluate(loop.key, inner) : text('');
    if (passes.kind !== 'text' || newKey.kind !== 'text') return unknown(over);
    choices.push(passes, newKey);
    if (passes.text === 'true') entries.push({ key: newKey.text, value: evaluate(loop.value, inner), item });
  }
  return restingOn(loop.key ? mapOf(entries) : listOf(entries), choices);
}
