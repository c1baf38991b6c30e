/**
 * The one glob dialect, for every rule and filter: `*` is any text, `?` one character, `[a-c]` or `[!a-c]` one of a
 * set, and `{a,b}` either. Dots and slashes are plain characters, since names hold them.
 */

type Token = '*' | ((character: string) => boolean);

const MOST_ALTERNATIVES = 1000;
const INNERMOST_BRACES = /\{([^{}]*)\}/;
const TOKEN = /\[([!^]?)([^\]]+)\]|[\s\S]/g;

/** Why a glob cannot mean what its writer did, as the end of "expected ...". */
export function globProblem(glob: string): string | undefined {
  if (/^\^|\$$|\\[.dw]|\.\+/.test(glob)) return 'a glob such as audit.* or {a,b}-v1, not a regular expression';
  if (glob.startsWith('!')) return 'a glob that says what matches: a leading ! is not supported';
  const alternatives = alternativesOf(glob);
  if (alternatives.length > MOST_ALTERNATIVES) return `a glob with at most ${MOST_ALTERNATIVES} alternatives`;
  if (alternatives.some((one) => /[{}]/.test(one))) return 'a glob whose { and } come in pairs';
  return /\{[^{},]*\}/.test(glob) ? 'commas between the alternatives in { }, as in {a,b}' : undefined;
}

/** As `globProblem`, and it must be able to match a name that Kafka allows. */
export function topicGlobProblem(glob: string): string | undefined {
  const isLegal = (one: string): boolean => /^([\w.*?-]|\[[!^]?[\w.-]+\])*$/.test(one);
  const problem = globProblem(glob);
  if (problem || (glob !== '' && alternativesOf(glob).every(isLegal))) return problem;
  return 'one topic name or glob, such as audit.* or {a,b}-v1';
}

/** Globs separated by commas or line breaks. A comma within braces belongs to its glob. */
export function splitGlobs(text: string): string[] {
  const globs = [''];
  let depth = 0;
  for (const character of text) {
    depth += Number(character === '{') - Number(character === '}');
    if (character === '\n' || (character === ',' && depth <= 0)) globs.push('');
    else globs[globs.length - 1] += character;
  }
  return globs.map((glob) => glob.trim()).filter((glob) => glob !== '');
}

/** Stops just past the limit, so that many braces cannot fill the memory. */
function alternativesOf(glob: string): string[] {
  const [open, done] = [[glob], [] as string[]];
  for (let next = open.pop(); next !== undefined && done.length <= MOST_ALTERNATIVES; next = open.pop()) {
    const braces = INNERMOST_BRACES.exec(next);
    if (!braces) done.push(next);
    else {
      const [before, after] = [next.slice(0, braces.index), next.slice(braces.index + braces[0].length)];
      for (const choice of (braces[1] ?? '').split(',')) open.push(before + choice.trim() + after);
    }
  }
  return done;
}

function tokensOf(glob: string): Token[] {
  return [...glob.matchAll(TOKEN)].map(([text, negated, set]): Token => {
    if (set === undefined) return text === '*' ? '*' : (character) => text === '?' || text === character;
    const ranges = [...set.matchAll(/(.)(?:-(.))?/g)];
    return (character) =>
      ranges.some(([, from = '', to = from]) => from <= character && character <= to) !== (negated !== '');
  });
}

/** It goes back to the last star only, so no glob can take exponential time. */
function matchesTokens(tokens: Token[], name: string): boolean {
  let [inGlob, inName, lastStar, resumeAt] = [0, 0, -1, 0];
  while (inName < name.length) {
    const token = tokens[inGlob];
    if (token === '*') [lastStar, resumeAt] = [inGlob++, inName];
    else if (token?.(name.charAt(inName))) [inGlob, inName] = [inGlob + 1, inName + 1];
    else if (lastStar >= 0) [inGlob, inName] = [lastStar + 1, ++resumeAt];
    else return false;
  }
  while (tokens[inGlob] === '*') inGlob++;
  return inGlob === tokens.length;
}

/** A name that has brackets in it is matched by itself, too. */
export function globMatcher(glob: string): (name: string) => boolean {
  const alternatives = alternativesOf(glob).map(tokensOf);
  return (name) => name === glob || alternatives.some((tokens) => matchesTokens(tokens, name));
}

/** By the list, which lives as long as its rule or filter does. */
const matchersOfLists = new WeakMap<readonly string[], ((name: string) => boolean)[]>();

export function matchesAny(globs: readonly string[], ...names: string[]): boolean {
  let matchers = matchersOfLists.get(globs);
  if (!matchers) {
    matchers = globs.map(globMatcher);
    matchersOfLists.set(globs, matchers);
  }
  return matchers.some((matches) => names.some(matches));
}
