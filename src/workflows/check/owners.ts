import { readCodeOwners, readOwnerLabels } from '../../collect/declared-owners.ts';
import { withReading } from '../../cost/owners/history.ts';
import { Owners } from '../../cost/owners/owners.ts';
import { dayOf } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import { openCostBook } from '../cost/open-book.ts';
import { displayNamesOf, ownershipOf } from '../owners/open.ts';
import type { Target } from './targets.ts';

const IN_FILES = [
  ['labels', readOwnerLabels],
  ['codeowners', readCodeOwners],
] as const;

/** Gives the way to each topic's team. No sync has seen a new topic, so its labels and CODEOWNERS are read now. */
export async function ownersOn(run: Run, target: Target): Promise<(topic: string) => string | undefined> {
  const [book, today] = [await openCostBook(run), dayOf(run.now())];
  const { owners, terms, records } = await ownershipOf(run, book);
  const histories = [];
  for (const [source, read] of IN_FILES.filter(([one]) => terms.sources?.order.includes(one))) {
    const reading = await read(run, target);
    if (reading.measured)
      histories.push(withReading({ source, clusterId: target.id, changes: [] }, reading.value.topics, today));
  }
  const names = displayNamesOf(book.ledger).set(target.id, target.name);
  const declared = new Owners(terms, names, { ...records, histories });
  return (topic) => owners.ofTopic(target.id, topic, today) ?? declared.ofTopic(target.id, topic, today);
}
