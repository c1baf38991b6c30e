import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compareText } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Repository } from '../../model/syntax.ts';
import { readUserFile } from '../../settings/user-file.ts';
import { type HclParser, loadHclParser } from './hcl.ts';
import { parseYaml } from './yaml.ts';

const MAX_FILE_BYTES = 32 * 2 ** 20;

type Files = Omit<Repository, 'hcl' | 'yaml' | 'edited'>;

/** The files as they are on disk. Each is read and parsed at most once. */
export async function openWorkingTree(): Promise<Repository> {
  const entriesOf = once((folder): Dirent[] =>
    existsSync(folder) ? readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name)) : [],
  );
  const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  const foldersFrom = (folder: string): string[] => [
    folder,
    ...entriesOf(folder)
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
      .flatMap(({ name }) => foldersFrom(join(folder, name))),
  ];
  const linkTargetsIn = once((top) =>
    foldersFrom(top).flatMap((folder) =>
      entriesOf(folder)
        .filter((entry) => entry.isSymbolicLink() && existsSync(join(folder, entry.name)))
        .map(({ name }) => realpathSync(join(folder, name))),
    ),
  );
  const files: Files = {
    filesIn: (folder) =>
      entriesOf(folder)
        .filter((entry) => entry.isFile() || (entry.isSymbolicLink() && isFile(join(folder, entry.name))))
        .map(({ name }) => join(folder, name)),
    foldersFrom,
    text: once((file) => (isFile(file) ? exactText(file) : undefined)),
    isLinked: (file) =>
      realpathSync(file) !== file ||
      linkTargetsIn(gitTopOf(dirname(file)) ?? dirname(file)).some((target) => `${file}/`.startsWith(`${target}/`)),
  };
  return withParsers(files, await loadHclParser());
}

export function gitTopOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : gitTopOf(dirname(folder));
}

/** With its byte order mark, since a patch has to match the file to the byte. */
function exactText(file: string): string {
  const bytes = readUserFile(file, 'the declarations in', MAX_FILE_BYTES);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    throw new UsageError(`${file} is not UTF-8 text.`, 'Save it as UTF-8.', { cause: error });
  }
}

function withParsers(files: Files, parseHcl: HclParser, before?: Repository): Repository {
  const parsedBy = <T>(
    parse: (file: string, text: string) => T,
    earlier?: (file: string) => T,
  ): ((file: string) => T) =>
    once((file) =>
      earlier && before?.text(file) === files.text(file) ? earlier(file) : parse(file, files.text(file) ?? ''),
    );
  const repository: Repository = {
    ...files,
    hcl: parsedBy(parseHcl, before?.hcl),
    yaml: parsedBy(parseYaml, before?.yaml),
    edited(texts) {
      const text = (file: string): string | undefined => (texts.has(file) ? texts.get(file) : files.text(file));
      const filesIn = (folder: string): string[] =>
        files.filesIn(folder).filter((file) => !texts.has(file) || texts.get(file) !== undefined);
      return withParsers({ ...files, text, filesIn }, parseHcl, repository);
    },
  };
  return repository;
}

function once<T>(compute: (path: string) => T): (path: string) => T {
  const known = new Map<string, T>();
  return (path) => {
    if (!known.has(path)) known.set(path, compute(path));
    return known.get(path) as T;
  };
}
