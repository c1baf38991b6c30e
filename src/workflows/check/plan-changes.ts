import { collectDeclarations } from '../../collect/declarations.ts';
import { groupBy, unique } from '../../model/collections.ts';
import { type TopicChange, type TopicChanges, topicOf } from '../../model/topic-change.ts';
import type { Run } from '../../run/run.ts';
import { readPlan } from '../../sources/declarations/plan.ts';
import { readable } from './readable.ts';
import { targetsOf } from './targets.ts';

/** A plan's changes, each with its cluster and its place in the files where those can be told. */
export async function planChanges(run: Run, file: string): Promise<TopicChanges> {
  const plan = await readable(() => readPlan(file));
  if (plan.changes.length === 0) return plan;
  const targets = await targetsOf(run);
  const declared = await Promise.all(
    targets.map(async (target) =>
      ((await collectDeclarations(run, target))?.declarations ?? []).map((one) => ({ ...one, clusterId: target.id })),
    ),
  );
  const byAddress = groupBy(declared.flat(), ({ address }) => address);
  const placed = (change: TopicChange): TopicChange => {
    const topic = change.after?.topic ?? topicOf(change);
    const matches = (byAddress.get(change.address) ?? []).filter((one) => (one.topic ?? topic) === topic);
    const clusterId = change.clusterId ?? onlyOf(targets.map(({ id }) => id));
    const match = onlyOf(matches.filter((one) => one.clusterId === clusterId));
    return { ...change, clusterId, ...(match && { file: match.file, line: match.line }) };
  };
  return { ...plan, changes: plan.changes.map(placed) };
}

function onlyOf<T>(values: T[]): T | undefined {
  return unique(values).length === 1 ? values[0] : undefined;
}
