/** A pattern says where in a name the team stands: `<team>.*`, or `*.<team>.*`. */

const TEAM = '<team>';
const WILDCARD = /(<team>|\*)/;

/** Why a pattern cannot be used, as the end of "expected ...". */
export function teamPatternProblem(pattern: string): string | undefined {
  if (pattern.split(TEAM).length !== 2) return `a pattern with ${TEAM} in it once, such as ${TEAM}.*`;
  if (/[<>{}[\]?\\^$()]/.test(pattern.replace(TEAM, ''))) return `only plain text, * and ${TEAM} in a pattern`;
  return /\*\*|\*<|>\*/.test(pattern) ? `a separator between * and ${TEAM}, as in ${TEAM}.*` : undefined;
}

/** Each wildcard ends at the first place where the text after it is found, so nothing is tried twice. */
export function teamMatcher(pattern: string): (name: string) => string | undefined {
  const [start = '', ...parts] = pattern.split(WILDCARD);
  return (name) => {
    if (!name.startsWith(start)) return undefined;
    let position = start.length;
    let team: string | undefined;
    for (let at = 0; at < parts.length; at += 2) {
      const text = parts[at + 1] ?? '';
      const end = at + 2 === parts.length ? name.length - text.length : name.indexOf(text, position);
      if (end < position || !name.startsWith(text, end)) return undefined;
      if (parts[at] === TEAM) team = name.slice(position, end);
      position = end + text.length;
    }
    return team || undefined;
  };
}
