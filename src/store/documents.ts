import { readFile, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { messageOf, TopicwiseError } from '../model/errors.ts';
import type { StoredFile, Workspace, WorkspaceView } from './workspace.ts';

/** JSON documents of one kind in the workspace, by key. They need no DuckDB. */
export class Documents<T> {
  readonly #kind: string;
  /** By name. A file never changes, so its path says whether the value is still the stored one. */
  readonly #lastWritten: WeakMap<Workspace, Map<string, { path: string; value: T }>> | undefined;

  /** With `sharesWritten`, readers get the very value that was written, in place of a copy. Nobody may change it. */
  constructor(kind: string, { sharesWritten = false } = {}) {
    this.#kind = kind;
    this.#lastWritten = sharesWritten ? new WeakMap() : undefined;
  }

  /** With a view, as it stood at that revision. */
  async read(workspace: Workspace, key: string, view?: WorkspaceView): Promise<T | undefined> {
    const file = (view ?? (await workspace.view())).file(this.#nameOf(key));
    return file && this.#load(workspace, file);
  }

  async readAll(workspace: Workspace, keyPrefix = ''): Promise<T[]> {
    const files = (await workspace.view()).files(this.#nameOf(keyPrefix));
    return Promise.all(files.map((file) => this.#load(workspace, file)));
  }

  /** Replaces these documents, all in one commit. */
  async write(workspace: Workspace, documents: Iterable<[key: string, value: T]>): Promise<void> {
    const put = await Promise.all([...documents].map(([key, value]) => this.stage(workspace, key, value)));
    await workspace.commit(() => ({ put }));
  }

  /** Reads, changes and writes under the manifest's lock, so that two processes lose nothing of each other's. */
  async update(workspace: Workspace, key: string, change: (current: T | undefined) => T): Promise<void> {
    await workspace.commit(async (view) => {
      const file = view.file(this.#nameOf(key));
      return { put: [await this.stage(workspace, key, change(file && (await this.#load(workspace, file))))] };
    });
  }

  /** Removes those that nothing has written for this long. */
  async prune(workspace: Workspace, maxAgeMs: number): Promise<void> {
    await workspace.commit((view) => {
      const stale = view.files(this.#nameOf('')).filter(({ writtenAt }) => Date.now() - writtenAt > maxAgeMs);
      return { remove: stale.map(({ name }) => name) };
    });
  }

  /** Writes the file for a commit of the caller's own. */
  async stage(workspace: Workspace, key: string, value: T): Promise<{ name: string; path: string }> {
    const name = this.#nameOf(key);
    const path = await workspace.newFilePath(name, 'json.gz');
    await writeFile(path, await promisify(gzip)(JSON.stringify(value), { level: 1 }));
    this.#lastWritten?.set(workspace, (this.#lastWritten.get(workspace) ?? new Map()).set(name, { path, value }));
    return { name, path };
  }

  #nameOf(key: string): string {
    return `${this.#kind}/${key}`;
  }

  async #load(workspace: Workspace, { name, path }: StoredFile): Promise<T> {
    const written = this.#lastWritten?.get(workspace)?.get(name);
    if (written?.path === path) return written.value;
    try {
      return JSON.parse((await promisify(gunzip)(await readFile(path))).toString());
    } catch (error) {
      throw new TopicwiseError(
        `The workspace's file for ${name} cannot be read: ${messageOf(error)}.`,
        `Restore ${path} from a backup, or set TOPICWISE_HOME to another folder.`,
      );
    }
  }
}
