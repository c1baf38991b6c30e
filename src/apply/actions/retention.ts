import { collectOverrides, locateTopics } from '../../collect/named-topics.ts';
import type { ChangeOf } from '../../model/change.ts';
import { TopicwiseError } from '../../model/errors.ts';
import { demand, measured } from '../../model/evidence.ts';
import type { Standing } from '../../model/plan.ts';
import { lookAgain } from '../../run/run.ts';
import { alterRestTopicConfig } from '../../sources/confluent/writes/topics.ts';
import { demandFor } from '../../sources/kafka/refusals.ts';
import { alterTopicConfigs } from '../../sources/kafka/writes/topics.ts';
import { clusterOf, type Target } from '../target.ts';
import { type Actions, type Problem, problemsIn, SINGLE_CALLS, sendEach } from './action.ts';
import { overBestApi } from './topics.ts';

const KEY = 'retention.ms';

type Changes = ChangeOf<'set-retention'>[];

async function inspect(target: Target, changes: Changes): Promise<Standing[]> {
  const [run, cluster] = [target.run, clusterOf(target)];
  const names = changes.map(({ topic }) => topic);
  const [found, overrides] = await Promise.all([
    locateTopics(run, cluster, names),
    collectOverrides(run, cluster, names),
  ]);
  return changes.map(({ topic, topicId, from, to }) => {
    const live = demand(found.get(topic) ?? measured(undefined));
    if (!live || (topicId !== undefined && live.id !== undefined && live.id !== topicId))
      return { conflict: `Topic ${topic} has been deleted since.` };
    const value = demandFor(overrides, topic).get(KEY);
    if (value === to) return 'done';
    return value === from ? 'pending' : { conflict: `Its ${KEY} has been changed to ${value ?? 'the default'} since.` };
  });
}

function alter(target: Target, changes: Changes): Promise<Problem[]> {
  const altered = changes.map(({ topic, to }) => ({ topic, changes: new Map([[KEY, to]]) }));
  return overBestApi(target, {
    protocol: async (kafka) => problemsIn(await alterTopicConfigs(kafka, altered)),
    rest: (rest) => sendEach(changes, ({ topic, to }) => alterRestTopicConfig(rest, topic, KEY, to)),
  });
}

export const retentionActions: Actions<'set-retention'> = {
  'set-retention': {
    batchSize: SINGLE_CALLS,
    inspect,
    // The backups before it can take hours, so the topics are looked at once more.
    async send(target, changes) {
      const standings = await inspect({ ...target, run: lookAgain(target.run) }, changes);
      const due = changes.filter((_, index) => typeof standings[index] !== 'object');
      const problems = due.length === 0 ? [] : await alter(target, due);
      return standings.map((standing) =>
        typeof standing === 'object'
          ? new TopicwiseError(standing.conflict, 'It was left alone. Run `topicwise advise` again.')
          : problems.shift(),
      );
    },
  },
};
