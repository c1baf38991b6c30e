import { proposeRules, type TopicName } from '../../cost/owners/proposals.ts';
import { unique } from '../../model/collections.ts';
import type { CostFilter, Period } from '../../model/cost.ts';
import type { RuleProposal } from '../../model/owner-sources.ts';
import { UNOWNED } from '../../model/ownership.ts';
import type { Run } from '../../run/run.ts';
import { INVENTORY_KIND, storedInventories } from '../../store/cost/documents.ts';
import type { CostBook } from '../cost/book.ts';
import { ownersOfBook } from './open.ts';

export async function billedTopics(book: CostBook, period: Period | undefined): Promise<TopicName[]> {
  const sums = period ? await book.reader.sums(['clusterId', 'kind', 'name'], { view: 'topic', period }) : [];
  return sums.filter(({ kind }) => kind === 'topic');
}

/** Those of the latest sync, which the bill may not have reached yet. */
async function listedTopics({ workspace }: Run): Promise<TopicName[]> {
  const names = (await workspace.view()).files(`${INVENTORY_KIND}/`).map(({ name }) => name);
  const latest = names
    .sort()
    .at(-1)
    ?.slice(INVENTORY_KIND.length + 1);
  const inventories = (latest && (await storedInventories.read(workspace, latest))) || [];
  return inventories.flatMap(({ clusterId, topics }) => topics.map((name) => ({ clusterId, name })));
}

/** Undefined unless the filter asks for what is unowned, and for nothing else. */
export async function proposalFor(run: Run, book: CostBook, filter: CostFilter): Promise<RuleProposal | undefined> {
  if (unique(filter.teams ?? []).join() !== UNOWNED) return undefined;
  const [owners, sums, billed, listed] = await Promise.all([
    ownersOfBook(run, book),
    book.reader.sums(['clusterId', 'kind', 'name', 'shared'], book.select(filter)),
    billedTopics(book, book.catalog.billed),
    listedTopics(run),
  ]);
  const spokenFor = [...billed, ...listed].filter(({ clusterId, name }) => owners.claimsOn(clusterId, name).length > 0);
  // Its part of the shared cost follows the rest, and no rule can claim that.
  const items = sums.filter(({ shared }) => !shared).map((sum) => ({ ...sum, label: book.nameOf(sum.name) }));
  return proposeRules(items, spokenFor, book.catalog.teams);
}
