import { parquet, queryColumns } from '../database.ts';
import { writeParquet } from '../parquet.ts';
import type { StoredFile, Workspace, WorkspaceView } from '../workspace.ts';
import { CLOSED_LABELS_FILE, isIntact, LABELS_FILE } from './tables.ts';

/**
 * The cost tables hold clusters, topics, teams and line types as numbers, which add up several times as fast as text.
 * A text keeps its number for good, so that old blocks stay valid. If the file is lost, the numbers start again from
 * those that the closed months keep.
 */
export class Labels {
  readonly texts: string[];
  /** The file that has every text but those added since. */
  path: string;
  readonly #storedCount: number;
  readonly #ids = new Map<string, number>();

  private constructor(texts: string[], path: string, isLost: boolean) {
    this.texts = texts;
    this.path = path;
    this.#storedCount = isLost ? 0 : texts.length;
    for (const text of texts) this.#ids.set(text, this.#ids.size);
  }

  static async read(workspace: Workspace, view: WorkspaceView): Promise<Labels> {
    const live = view.file(LABELS_FILE);
    const file = isIntact(workspace, live) ? live : view.file(CLOSED_LABELS_FILE);
    if (!file) return new Labels([], '', true);
    const sql = `SELECT to_json(list(text ORDER BY id)) AS texts FROM ${parquet('path')}`;
    const { texts } = await queryColumns<{ texts: string }>(workspace, sql, { path: file.path });
    return new Labels(JSON.parse(texts[0] ?? '[]'), file.path, file !== live);
  }

  /** Leaves out the texts that no row has. */
  find(texts: readonly string[]): number[] {
    return texts.flatMap((text) => this.#ids.get(text) ?? []);
  }

  add(text: string): number {
    let id = this.#ids.get(text);
    if (id === undefined) {
      id = this.texts.push(text) - 1;
      this.#ids.set(text, id);
    }
    return id;
  }

  textOf(id: number | undefined): string {
    return this.texts[id ?? -1] ?? '';
  }

  /** Writes the file for a commit of the caller's own, if any text is new. */
  async stage(workspace: Workspace): Promise<Omit<StoredFile, 'writtenAt'>[]> {
    if (this.texts.length === this.#storedCount) return [];
    const path = await workspace.newFilePath(LABELS_FILE, 'parquet');
    const values = { id: Int32Array.from(this.texts.keys()), text: this.texts };
    await writeParquet(workspace, path, { id: 'integer', text: 'text' }, [{ rows: this.texts.length, values }]);
    this.path = path;
    return [{ name: LABELS_FILE, path }];
  }
}
