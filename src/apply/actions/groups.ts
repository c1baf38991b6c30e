import type { ChangeOf, GroupOffsets } from '../../model/change.ts';
import { unique } from '../../model/collections.ts';
import { valueIfMeasured } from '../../model/evidence.ts';
import { type CommittedOffset, type Group, hasMembers, type PartitionOffsets } from '../../model/inventory.ts';
import type { Standing } from '../../model/plan.ts';
import { findGroups } from '../../sources/kafka/groups/read-groups.ts';
import { readOffsets } from '../../sources/kafka/offsets.ts';
import { demandFor, orThrow } from '../../sources/kafka/refusals.ts';
import { commitOffsets, deleteGroups } from '../../sources/kafka/writes/groups.ts';
import { demandBackup } from '../backup/find.ts';
import { translateOffsets } from '../backup/translate.ts';
import { kafkaOf, type Target } from '../target.ts';
import { type Actions, doneIf, problemsIn, SINGLE_CALLS, sendEach } from './action.ts';

type Commit = ChangeOf<'commit-offsets'>;

function idsIn(changes: { commits: GroupOffsets }[]): string[] {
  return changes.map(({ commits }) => commits.group);
}

async function liveGroups(target: Target, changes: { commits: GroupOffsets }[]): Promise<(Group | undefined)[]> {
  const found = await findGroups(await kafkaOf(target), idsIn(changes));
  return idsIn(changes).map((id) => demandFor(found, id));
}

/** A topic that comes back empty starts at 0, and one that is replayed is numbered anew. */
async function offsetsToCommit({ commits, renumbered }: Commit): Promise<CommittedOffset[]> {
  if (!renumbered) return commits.offsets;
  const translate =
    renumbered.backup && (await translateOffsets(await demandBackup(renumbered.backup), commits.offsets));
  return commits.offsets.map((commit) => ({ ...commit, offset: translate?.(commit) ?? 0 }));
}

function standingOf(
  { commits, renumbered }: Commit,
  live: Group | undefined,
  partitionsOf: (topic: string) => PartitionOffsets[] | undefined,
): Standing {
  const place = ({ topic, partition }: CommittedOffset): string => `${topic} ${partition}`;
  const wanted = new Map(commits.offsets.map((commit) => [place(commit), commit.offset]));
  const present = (live?.offsets ?? []).filter((commit) => wanted.has(place(commit)));
  const isAsWanted = present.every((commit) => renumbered || commit.offset === wanted.get(place(commit)));
  if (isAsWanted && present.length === wanted.size) return 'done';
  if (!isAsWanted) return { conflict: `Group ${commits.group} has committed newer offsets.` };
  if (live && hasMembers(live)) return { conflict: `Group ${commits.group} has live members.` };
  const stray = commits.offsets.find(
    ({ topic, partition, offset }) => offset > (partitionsOf(topic)?.[partition]?.end ?? -1),
  );
  if (renumbered || !stray) return 'pending';
  return { conflict: `Topic ${stray.topic} no longer has the offsets that group ${commits.group} had reached.` };
}

export const groupActions: Actions<'delete-group' | 'commit-offsets'> = {
  'delete-group': {
    batchSize: SINGLE_CALLS,
    send: async (target, changes) => problemsIn(await deleteGroups(await kafkaOf(target), idsIn(changes))),
    inspect: async (target, changes) => (await liveGroups(target, changes)).map((group) => doneIf(!group)),
  },
  'commit-offsets': {
    // Each translation reads a backup.
    batchSize: 8,
    send: (target, changes) =>
      sendEach(changes, async (change) => {
        const commit = { group: change.commits.group, offsets: await offsetsToCommit(change) };
        (await commitOffsets(await kafkaOf(target), [commit])).forEach(orThrow);
      }),
    async inspect(target, changes) {
      const topics = unique(changes.flatMap(({ commits }) => commits.offsets.map(({ topic }) => topic)));
      const [live, offsets] = await Promise.all([
        liveGroups(target, changes),
        readOffsets(await kafkaOf(target), topics),
      ]);
      return changes.map((change, index) =>
        standingOf(change, live[index], (topic) => valueIfMeasured(offsets.get(topic))),
      );
    },
  },
};
