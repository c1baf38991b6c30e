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
function withinMatchTime<T>(work: () => T): T {
  scope ??= createContext({});
  scope.work = work;
  return callWork.runInContext(scope, { timeout: MATCH_TIMEOUT_MS });
}

/** A cluster's topic names, for look-up by name, prefix or pattern. */
export class TopicIndex {
  readonly #sorted: string[];
  readonly #names: Set<string>;
  readonly #byConnectorId = new Map<string, string[]>();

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
    return this.#sorted.slice(this.#firstFrom(prefix), this.#firstFrom(`${prefix}\uffff`));
  }

  /** The names that a Java pattern matches whole. For one that cannot be run here, all that it might match. */
  matching(pattern: string): string[] {
    const source = pattern.replace(/\\Q(.*?)(?:\\E|$)/g, (_, literal: string) => quoteRegex(literal));
    const possible = this.startingWith(fixedStartOf(source));
    if (possible.length === 0 || JAVA_ONLY.test(source)) return possible;
    try {
      const regex = new RegExp(`^(?:${source.replace(/^\(\?i\)/, '')})$`, source.startsWith('(?i)') ? 'i' : '');
      return withinMatchTime(() => possible.filter((name) => regex.test(name)));
    } catch {
      return possible;
    }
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

/** What every match starts with. A character that a quantifier follows may be absent. */
function fixedStartOf(source: string): string {
  if (source.includes('|')) return '';
  const [, start = ''] = /^\^?((?:(?:[\w-]|\\[.-])(?![?*{]))*)/.exec(source) ?? [];
  return start.replaceAll('\\', '');
}
