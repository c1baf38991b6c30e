/** What a value's look says about it. */

export const UUID = /[a-f\d]{8}(-[a-f\d]{4}){3}-[a-f\d]{12}/i;
const RUN = /[\w+/=-]{16,}/g;
const HEX = /(?<![a-z\d])(?=[a-f]{0,31}\d)[a-f\d]{32,}(?![a-z\d])/i;
/** Words, numbers and acronyms, as names are made of. */
const NAME_PART = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const SHORTEST_RANDOM = 16;
/** Letters and digits drawn at random make parts of about two characters, and names make parts of four and more. */
const LONGEST_MEAN_PART = 3;

/** Whether it was drawn at random, as a key or a token is, rather than made of words. */
export function looksRandom(text: string): boolean {
  if (HEX.test(text)) return true;
  // Separators at short intervals are a name's: `db-1-eu-w2`. Base64 has one in thirty characters.
  const pieces = text.split(/[^a-z\d]+/i).filter((piece) => piece.length >= 8);
  const parts = pieces.join(' ').match(NAME_PART) ?? [];
  const length = parts.join('').length;
  return length >= SHORTEST_RANDOM && length / parts.length < LONGEST_MEAN_PART;
}

/** A UUID is left, since nearly all of them are ids. */
export function replaceRandomRuns(text: string, shortest: number, mark: string): string {
  return text.replace(RUN, (run) => {
    // What stands before the first = is a key, unless it is base64's padding.
    const key = /^[\w-]{1,24}=(?=[^=])/.exec(run)?.[0] ?? '';
    return run.length - key.length >= shortest && looksRandom(run.slice(key.length).replace(UUID, ''))
      ? key + mark
      : run;
  });
}
