import { dirname, join, relative, sep } from 'node:path';
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from 'diff';
import { compareText } from '../model/collections.ts';
import type { Repository } from '../model/syntax.ts';

/** A diff that `git apply` takes in `folder`. A text of undefined deletes its file. */
export function unifiedDiff(
  repository: Repository,
  texts: ReadonlyMap<string, string | undefined>,
  folder: string,
): string {
  return [...texts]
    .filter(([file, text]) => text !== repository.text(file))
    .sort(([a], [b]) => compareText(a, b))
    .map(([file, text]) => {
      const path = relative(folder, file).split(sep).join('/');
      const [from, to] = [`a/${path}`, text === undefined ? '/dev/null' : `b/${path}`];
      const patch = structuredPatch(from, to, repository.text(file) ?? '', text ?? '', undefined, undefined, {
        context: 3,
      });
      return formatPatch(patch, FILE_HEADERS_ONLY);
    })
    .join('');
}

/**
 * The working folder if it holds every file, since Git applies nothing above the folder that it runs in.
 * `topOf` gives the top of a folder's Git repository.
 */
export function folderToApplyIn(
  files: string[],
  workingFolder: string,
  topOf: (folder: string) => string | undefined,
): string {
  const holdsAll = (folder: string): boolean => files.every((file) => relative(folder, file).split(sep)[0] !== '..');
  let folder = holdsAll(workingFolder) ? workingFolder : dirname(files[0] ?? workingFolder);
  while (!holdsAll(folder)) folder = dirname(folder);
  // In `infra`, Git takes `infra/main.tf` for a path from the top, and would edit another file.
  const top = topOf(folder) ?? folder;
  const paths = files.map((file) => relative(folder, file)).flatMap((path) => [path, join('a', path), join('b', path)]);
  return paths.some((path) => path.startsWith(relative(top, folder) + sep)) ? top : folder;
}
