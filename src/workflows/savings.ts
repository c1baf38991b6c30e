import { groupBy } from '../model/collections.ts';
import type { RealisedSaving, Reduction, SavingsResult } from '../model/saving.ts';
import { dayOf } from '../model/time.ts';
import { reductionKey, reductionsOf } from '../retire/reductions.ts';
import {
  type Charges,
  comparedPeriod,
  confirmationOf,
  realised,
  realisedTotals,
  resourceCharges,
  topicCharges,
} from '../retire/saving.ts';
import type { Run } from '../run/run.ts';
import { generalSettings } from '../settings/general.ts';
import { readBillLines } from '../store/cost/documents.ts';
import { storedFindings } from '../store/findings.ts';
import { readJournal } from '../store/journal.ts';
import { storedRetirements } from '../store/retirements.ts';
import { type CostBook, openCostBook } from './cost/index.ts';

/** `savings`, from the workspace alone: the bill is as the last `scan` or `cost sync` left it. */
export async function showSavings(run: Run): Promise<SavingsResult> {
  const { clusters } = run.settings.read(generalSettings);
  const items = (await realisedSavings(run)).filter(
    ({ clusterId, clusterName }) => clusters?.some((one) => one === clusterId || one === clusterName) ?? true,
  );
  return { items, totals: realisedTotals(items) };
}

/** Newest first. */
export async function realisedSavings(run: Run, opened?: CostBook): Promise<RealisedSaving[]> {
  const [journal, retirements] = await Promise.all([
    readJournal(run.workspace),
    storedRetirements.readAll(run.workspace),
  ]);
  const reductions = await stillGone(run, reductionsOf(journal, retirements.flat()));
  if (reductions.length === 0) return [];
  const book = opened ?? (await openCostBook(run));
  const thingOf = (one: Reduction): string => reductionKey(one.kind === 'retention' ? { ...one, kind: 'topic' } : one);
  const byThing = groupBy(reductions, thingOf);
  const items: RealisedSaving[] = [];
  for (const same of groupBy(reductions, ({ clusterId, at }) => `${clusterId} ${dayOf(at)}`).values()) {
    const { chargesOf, lastBilled } = await readCharges(run, book, same as [Reduction, ...Reduction[]]);
    for (const one of same) {
      const others = (byThing.get(thingOf(one)) ?? []).filter((other) => other !== one).map(({ at }) => at);
      items.push(realised(one, confirmationOf(one, chargesOf(one), { others, lastBilled })));
    }
  }
  return items.sort((a, b) => b.at - a.at);
}

/** A topic or a connector that a later scan saw has been created again, and saves nothing. */
async function stillGone(run: Run, reductions: Reduction[]): Promise<Reduction[]> {
  const gone: Reduction[] = [];
  for (const [key, same] of groupBy(reductions, ({ kind, clusterId }) => `${kind}/${clusterId}`)) {
    const scan = /^(topic|connector)\//.test(key) ? await storedFindings.read(run.workspace, key) : undefined;
    const seen = new Set(scan?.findings.map(({ name }) => name));
    for (const one of same) if (!scan || scan.scannedAt <= one.at || !seen.has(one.name)) gone.push(one);
  }
  return gone;
}

/** For the changes of one day in one place. */
async function readCharges(
  run: Run,
  book: CostBook,
  same: [Reduction, ...Reduction[]],
): Promise<{ chargesOf(reduction: Reduction): Charges; lastBilled: string | undefined }> {
  const [{ clusterId, at, kind }] = same;
  const period = comparedPeriod(at);
  const billedDays = book.calendarOf(kind === 'statement' ? undefined : [clusterId]).daysWith('billed', period);
  const bill = await readBillLines(run.workspace, await run.workspace.view(), period);
  const topics = same.filter((one) => one.kind === 'topic' || one.kind === 'retention');
  const refs = topics.map(({ name }) => ({ clusterId, topic: name }));
  const costs = new Map((refs.length === 0 ? [] : await book.topics(refs, period)).map((one) => [one.topic, one.days]));
  const ofTopic = topicCharges(bill.filter((line) => line.clusterId === clusterId));
  const ofResource = resourceCharges(bill, billedDays);
  return {
    lastBilled: billedDays.at(-1),
    chargesOf(one) {
      if (one.kind === 'topic' || one.kind === 'retention') return ofTopic(costs.get(one.name) ?? [], one.kind);
      return one.kind === 'schema' ? { unmeasured: 'The bill has no line for a single version.' } : ofResource(one);
    },
  };
}
