import { type Context, createContext, Script } from 'node:vm';
import { addTo } from './collections.ts';

const MATCH_TIMEOUT_MS = 1000;
/** Java syntax that JavaScript accepts and reads differently. */
const JAVA_ONLY = /\\[pPAzZGhHRXe]|&&|\[[^\]\\]*\[/;

export function quoteRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** A name, and what follows each separator in it: `a.b.c`, `b.c` and `c`. */
export function endsOf(name: string, separator = /\./g): string[] {
  return [name, ...Array.from(name.matchAll(separator), ({ index }) => name.slice(index + 1))];
}

let scope: Context | undefined;
const callWork = new Script('work()');

/** A pattern can backtrack for years, and only a script can be interrupted. Throws when the time is up. */
export function withinMatchTime<T>(work: () => T): T {
  scope ??= createContext({});
  scope.work = work;
  return callWork.runInContext(scope, { timeout: MATCH_TIMEOUT_MS });
}

/** A cluster's topic names, for look-up by name, prefix or pattern. The same question gives the same array. */
export class TopicIndex {
  readonly #sorted: string[];
  readonly #names: Set<string>;
  readonly #byConnectorId = new Map<string, string[]>();
  readonly #byPrefix = new Map<string, string[]>();
  readonly #byPattern = new Map<string, { names: string[]; isExact: boolean }>();

  constructor(names: Iterable<string>) {
    this.#names = new Set(names);
    this.#sorted = [...this.#names].sort();
    for (const name of this.#sorted) {
      const [id] = /c?lcc-[a-z\d]+/.exec(name) ?? [];
      if (id !== undefined) addTo(this.#byConnectorId, id, name);
    }
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  namedAfterConnector(id: string): string[] {
    return this.#byConnectorId.get(id) ?? [];
  }

  startingWith(prefix: string): string[] {
    const names =
      this.#byPrefix.get(prefix) ?? this.#sorted.slice(this.#firstFrom(prefix), this.#firstFrom(`${prefix}\uffff`));
    this.#byPrefix.set(prefix, names);
    return names;
  }

  /** The names that a Java pattern matches whole. For one that cannot be run here, all that it might match. */
  matching(pattern: string): string[] {
    return this.#match(pattern).names;
  }

  /** For a pattern that excludes: one that cannot be run here matches nothing. */
  surelyMatching(pattern: string): string[] {
    const { names, isExact } = this.#match(pattern);
    return isExact ? names : [];
  }

  #match(pattern: string): { names: string[]; isExact: boolean } {
    const known = this.#byPattern.get(pattern);
    if (known) return known;
    const source = withoutQuotes(pattern);
    const possible = this.startingWith(fixedStartOf(source));
    const names = possible.length === 0 ? possible : filterByPattern(possible, source);
    const match = { names: names ?? possible, isExact: names !== undefined };
    this.#byPattern.set(pattern, match);
    return match;
  }

  #firstFrom(name: string): number {
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#sorted[middle] ?? '') < name) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function withoutQuotes(pattern: string): string {
  return pattern.replace(/\\Q(.*?)(?:\\E|$)/g, (_, literal: string) => quoteRegex(literal));
}

/** A Java pattern that must match a whole name. Throws where JavaScript cannot run it as Java would. */
export function wholeMatcher(pattern: string): RegExp {
  const source = withoutQuotes(pattern);
  if (JAVA_ONLY.test(source)) throw new SyntaxError(`Only Java can run ${pattern}`);
  return new RegExp(`^(?:${source.replace(/^\(\?i\)/, '')})$`, source.startsWith('(?i)') ? 'i' : '');
}

function filterByPattern(names: string[], pattern: string): string[] | undefined {
  try {
    const regex = wholeMatcher(pattern);
    return withinMatchTime(() => names.filter((name) => regex.test(name)));
  } catch {
    return undefined;
  }
}

/** What every match starts with. A character that a quantifier follows may be absent. */
function fixedStartOf(source: string): string {
  if (source.includes('|')) return '';
  const [, start = ''] = /^\^?((?:(?:[\w-]|\\[.-])(?![?*{]))*)/.exec(source) ?? [];
  return start.replaceAll('\\', '');
}
