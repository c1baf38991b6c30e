import type { PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import { collectDeclarations, collectDeclaringFiles } from '../../collect/declarations.ts';
import { planPatch } from '../../declare/patch.ts';
import { declarationsByTopic, type Proposals, proposalsOf } from '../../declare/proposals.ts';
import type { DeclaredChange } from '../../model/declaration.ts';
import { checkWritable } from '../../report/output-file.ts';
import { dryRunSettings } from '../../settings/changes.ts';
import { patchSettings } from '../../settings/declarations.ts';

const NOTHING_DECLARED =
  'The settings name no `declarations` for this cluster. Add them, or leave out --patch to make the call.';

/** What takes the place of the call, for those of these topics that are declared. */
export async function planProposals(
  context: PlanContext,
  changes: ReadonlyMap<string, DeclaredChange>,
): Promise<Proposals> {
  if (changes.size === 0) return { byTopic: new Map(), notes: [] };
  const [run, cluster] = [context.run, clusterOf(context)];
  const { file } = run.settings.read(patchSettings);
  const [files, declared] = [await collectDeclaringFiles(run, cluster), await collectDeclarations(run, cluster)];
  if (!files || !declared) {
    // Whoever asks for a patch does not expect a call.
    const refused = file === undefined ? [] : [...changes.keys()];
    return { byTopic: new Map(refused.map((topic) => [topic, { refusal: NOTHING_DECLARED }])), notes: [] };
  }
  if (file === undefined) return proposalsOf(declared, changes, undefined);
  if (!run.settings.read(dryRunSettings).dryRun) await checkWritable(file);
  const known = declarationsByTopic(declared);
  const { obstacles } = planPatch(files, new Map([...changes].filter(([topic]) => known.has(topic))));
  return proposalsOf(declared, changes, { file, obstacles });
}
