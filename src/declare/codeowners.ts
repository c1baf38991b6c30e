import { dirname, join, relative, sep } from 'node:path';
import ignore from 'ignore';
import { unique } from '../model/collections.ts';
import type { Declaration } from '../model/declaration.ts';
import type { Repository } from '../model/syntax.ts';

/** In the order in which GitHub looks. */
const PLACES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];
/** Such as `*` and `*.tf`. These name whoever keeps the repository. */
const CATCH_ALL = /^[*/]+(\.\w+)?$/;

interface Rule {
  matches(path: string): boolean;
  owners: string[];
}

/** By topic, the owners of its file. `topOf` gives the top folder of a file's Git repository. */
export function codeOwnersOf(
  declarations: Declaration[],
  repository: Repository,
  topOf: (file: string) => string | undefined,
): Map<string, string[]> {
  const inFiles = declarations.filter(({ line }) => line !== undefined);
  const files = unique(inFiles.map(({ file }) => file));
  // One file for all topics belongs to whoever runs Kafka.
  if (files.length === 1 && inFiles.length > 1) return new Map();
  const rulesOf = new Map<string, Rule[]>();
  const ownersOfFile = (file: string): string[] => {
    const top = topOf(file);
    if (top === undefined) return [];
    const rules = rulesOf.get(top) ?? rulesIn(repository, top);
    rulesOf.set(top, rules);
    const path = relative(top, file).split(sep).join('/');
    return rules.findLast(({ matches }) => matches(path))?.owners ?? [];
  };
  const byFile = new Map(files.map((file) => [file, ownersOfFile(file)]));
  return valuesByTopic(inFiles, ({ file }) => byFile.get(file) ?? []);
}

export function valuesByTopic(
  declarations: Declaration[],
  valuesOf: (one: Declaration) => string[],
): Map<string, string[]> {
  const byTopic = new Map<string, string[]>();
  for (const declaration of declarations) {
    const { topic } = declaration;
    if (topic !== undefined) byTopic.set(topic, unique([...(byTopic.get(topic) ?? []), ...valuesOf(declaration)]));
  }
  return byTopic;
}

function rulesIn(repository: Repository, top: string): Rule[] {
  const place = PLACES.map((name) => join(top, name)).find((file) => repository.text(file) !== undefined);
  return (place ? (repository.text(place) ?? '') : '').split('\n').flatMap((line): Rule[] => {
    const [pattern, ...named] = line
      .replace(/(^|\s)#.*/s, '')
      .trim()
      .split(/(?<!\\)\s+/);
    // GitHub has no negation and no ranges, and skips such a line.
    if (!pattern || /^!|\[/.test(pattern)) return [];
    const matcher = ignore({ ignorecase: false }).add(pattern);
    // Unlike in .gitignore, `docs/*` does not reach into subfolders.
    const isTooDeep = (path: string): boolean =>
      pattern.endsWith('/*') && path.includes('/') && matcher.ignores(`${dirname(path)}/`);
    const owners = CATCH_ALL.test(pattern) ? [] : teamsOrPeople(named);
    return [{ matches: (path) => matcher.ignores(path) && !isTooDeep(path), owners }];
  });
}

/** `@acme/payments` is the team `payments`. People count only where no team is named. */
function teamsOrPeople(named: string[]): string[] {
  const teams = named.flatMap((name) => /^@.+\/([^/]+)$/.exec(name)?.[1] ?? []);
  return teams.length > 0 ? teams : named;
}
