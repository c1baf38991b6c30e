import { realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { collectDeclaringFiles } from '../../collect/declarations.ts';
import { changesBetween } from '../../declare/check-compare.ts';
import { versionOf } from '../../declare/check-version.ts';
import { groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { fieldOf, itemsOf, type Repository, textOf } from '../../model/syntax.ts';
import type { Blindspot, TopicChanges } from '../../model/topic-change.ts';
import { collector, type Run } from '../../run/run.ts';
import { type Checkout, checkOut } from '../../sources/declarations/revision.ts';
import { gitTopOf } from '../../sources/declarations/working-tree.ts';
import { readable } from './readable.ts';
import { targetsOf } from './targets.ts';

const checkoutOf = collector(async (run, top: string, ref: string): Promise<Checkout> => {
  const checkout = await checkOut(top, ref);
  run.onClose(checkout.remove);
  return checkout;
});

/** What applying the working tree would do to each cluster that stands as `ref` declares it. */
export async function changesSince(run: Run, ref: string): Promise<TopicChanges> {
  const targets = await targetsOf(run);
  const found: TopicChanges[] = [];
  const blind = (detail: string, file?: string): number => found.push({ changes: [], blindspots: [{ detail, file }] });
  if (targets.length === 0) blind('No cluster is configured, and the workspace knows none.');
  for (const target of targets) {
    const files = await collectDeclaringFiles(run, target);
    if (!files) continue;
    const { repository } = files;
    if (files.folders.length === 0) blind(`The topics of ${target.name} are declared by a state alone. Use --plan.`);
    for (const [top, folders] of groupBy(files.folders, gitTopOf)) {
      if (top === undefined) throw new UsageError(`${folders[0]} is not in a Git repository.`, 'Use --plan.');
      const { folder: oldTop, submodules } = await checkoutOf(run, top, ref);
      for (const path of submodules.map((one) => join(top, one))) {
        if (folders.some((folder) => path.startsWith(`${folder}/`))) blind('A submodule is not compared.', path);
      }
      const { changes, blindspots } = await readable(() =>
        changesBetween(versionOf(repository, folders, top, oldTop), versionOf(repository, folders, top, top)),
      );
      found.push({ changes: [], blindspots: droppedPaths(run, repository, top, oldTop) });
      found.push({ changes: changes.map((change) => ({ ...change, clusterId: target.id })), blindspots });
    }
  }
  if (found.length === 0)
    throw new UsageError(
      'No declarations are set, so there is nothing to compare.',
      'Add `declarations` to topicwise.yaml.',
    );
  return {
    changes: found.flatMap(({ changes }) => changes),
    blindspots: [
      ...new Map(found.flatMap(({ blindspots }) => blindspots).map((one) => [JSON.stringify(one), one])).values(),
    ],
  };
}

/** A change that deletes or renames a folder takes it out of the settings too, and so out of the comparison. */
function droppedPaths({ settings }: Run, repository: Repository, top: string, oldTop: string): Blindspot[] {
  const file = settings.file && realpathSync(settings.file);
  if (!file?.startsWith(`${top}/`)) return [];
  const pathsIn = (version: string): string[] => {
    const content = repository.yaml(version).content[0]?.content;
    return [content, ...itemsOf(fieldOf(content, 'clusters')).map(({ value }) => value)]
      .flatMap((holder) => itemsOf(fieldOf(holder, 'declarations')))
      .flatMap(({ value }) => textOf(fieldOf(value, 'path')) ?? [])
      .map((path) => resolve(dirname(file), path));
  };
  const kept = pathsIn(file);
  return pathsIn(oldTop + file.slice(top.length))
    .filter((path) => !kept.some((one) => `${path}/`.startsWith(`${one}/`)))
    .map((path) => ({
      file,
      detail: `${relative(top, path) || '.'} is no longer among the declarations, so its topics are not compared. Check a plan.`,
    }));
}
