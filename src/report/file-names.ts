import { createHash } from 'node:crypto';
import { groupBy } from '../model/collections.ts';

const LONGEST_NAME = 120;
/** What a path, a shell or Windows treats specially, a dot or hyphen at the start, and a dot at the end. */
const UNSAFE = /[^\w.+@-]|^[.-]|\.$/gu;
const DEVICE_NAME = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

function escaped(name: string): string {
  return name.replace(UNSAFE, (character) =>
    Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

/**
 * One safe path segment for each item, distinct even where the file system ignores case. A name that needs help to be
 * distinct gets a digest of `idOf`, and so is the same on every run.
 */
export function fileNames<T>(items: T[], nameOf: (item: T) => string, idOf: (item: T) => string): Map<T, string> {
  const named = items.map((item) => ({ item, name: escaped(nameOf(item)) }));
  const alike = groupBy(named, ({ name }) => name.toLowerCase());
  return new Map(
    named.map(({ item, name }) => {
      const standsAlone = name !== '' && name.length <= LONGEST_NAME && alike.get(name.toLowerCase())?.length === 1;
      if (standsAlone && !DEVICE_NAME.test(name)) return [item, name];
      const digest = createHash('sha256')
        .update(JSON.stringify(idOf(item)))
        .digest('hex')
        .slice(0, 12);
      // No escaped name holds a tilde.
      return [item, `${name.slice(0, LONGEST_NAME).replace(DEVICE_NAME, '$1_')}~${digest}`];
    }),
  );
}
