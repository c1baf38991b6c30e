import type { SavedHistory, SavedLedger } from '../../model/transaction-watch.ts';
import { FamilyMembers, IdHistory } from './id-history.ts';
import { Ledger } from './ledger.ts';

export function saveLedger(ledger: Ledger): SavedLedger {
  return {
    histories: ledger.ids.all().map(saveHistory),
    commits: [...ledger.commitsByGroup].map(([group, { topics, producerIds }]) => ({
      group,
      topics: [...topics],
      producerIds: [...producerIds],
    })),
    namedGroups: [...ledger.topicsByNamedGroup].map(([group, topics]) => ({ group, topics: [...topics] })),
    unnamedProducers: [...ledger.unnamedProducers.values()],
    stateLog: { ...ledger.stateLog },
    offsetsLog: { ...ledger.offsetsLog },
  };
}

export function restoreLedger(saved: SavedLedger): Ledger {
  const ledger = new Ledger();
  for (const history of saved.histories) ledger.ids.adopt(restoreHistory(history));
  for (const { group, topics, producerIds } of saved.commits) {
    const commits = ledger.commitsOf(group);
    for (const topic of topics) commits.topics.add(topic);
    for (const producerId of producerIds) commits.producerIds.add(producerId);
  }
  for (const { group, topics } of saved.namedGroups) ledger.addNamedGroup(group, topics);
  for (const producer of saved.unnamedProducers) ledger.addUnnamed(producer);
  Object.assign(ledger.stateLog, saved.stateLog);
  Object.assign(ledger.offsetsLog, saved.offsetsLog);
  return ledger;
}

function saveHistory(history: IdHistory): SavedHistory {
  const { latestProducerId, records, footprints, prepares, completions, hasEarlierLife, lastActiveAt } = history;
  const { members, sightings = [] } = history;
  return {
    id: history.id,
    producerIds: [...history.producerIds],
    topics: [...history.topics],
    sightings: [...sightings].map(([source, topics]) => [source, [...topics]]),
    members: members && {
      size: members.size,
      words: [...members.wordsBySubtask].map(([subtask, words]) => [subtask, [...words]]),
    },
    tallies: { latestProducerId, records, footprints, prepares, completions, hasEarlierLife, lastActiveAt },
  };
}

function restoreHistory(saved: SavedHistory): IdHistory {
  const history = Object.assign(new IdHistory(saved.id), saved.tallies);
  for (const producerId of saved.producerIds) history.producerIds.add(producerId);
  for (const topic of saved.topics) history.topics.add(topic);
  for (const [source, topics] of saved.sightings) history.sight(source, topics);
  if (saved.members) {
    history.members = new FamilyMembers();
    history.members.size = saved.members.size;
    for (const [subtask, words] of saved.members.words) history.members.wordsBySubtask.set(subtask, new Map(words));
  }
  return history;
}
