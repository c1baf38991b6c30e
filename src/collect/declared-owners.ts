import { dirname } from 'node:path';
import { codeOwnersOf, valuesByTopic } from '../declare/codeowners.ts';
import { type Evidence, measured, notMeasured } from '../model/evidence.ts';
import type { TopicValues } from '../model/owner-sources.ts';
import type { Run } from '../run/run.ts';
import { teamSettings } from '../settings/teams.ts';
import { collectDeclarations, collectDeclaringFiles, type Named } from './declarations.ts';

const NO_DECLARATIONS = notMeasured(
  'not_configured',
  'The settings do not say where its topics are declared.',
  'Add `declarations` to the settings file.',
);

export async function readCodeOwners(run: Run, cluster: Named): Promise<Evidence<{ topics: TopicValues }>> {
  const [files, declared] = [await collectDeclaringFiles(run, cluster), await collectDeclarations(run, cluster)];
  if (!files || !declared) return NO_DECLARATIONS;
  const { gitTopOf } = await import('../sources/declarations/working-tree.ts');
  const owners = codeOwnersOf(declared.declarations, files.repository, (file) => gitTopOf(dirname(file)));
  return measured({ topics: [...owners] });
}

/** The first of the chosen labels that a declaration has counts. */
export async function readOwnerLabels(run: Run, cluster: Named): Promise<Evidence<{ topics: TopicValues }>> {
  const declared = await collectDeclarations(run, cluster);
  if (!declared) return NO_DECLARATIONS;
  const { labels: keys = [] } = run.settings.read(teamSettings);
  const owners = valuesByTopic(declared.declarations, ({ labels }) =>
    keys.flatMap((key) => (Object.hasOwn(labels, key) && labels[key]) || []).slice(0, 1),
  );
  return measured({ topics: [...owners] });
}
