import { dirname, relative, sep } from 'node:path';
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

/** The working folder if it holds every file. Git applies nothing above the folder that it runs in. */
export function folderToApplyIn(files: string[], workingFolder: string): string {
  const holdsAll = (folder: string): boolean => files.every((file) => relative(folder, file).split(sep)[0] !== '..');
  if (holdsAll(workingFolder)) return workingFolder;
  let common = dirname(files[0] ?? workingFolder);
  while (!holdsAll(common)) common = dirname(common);
  return common;
}
