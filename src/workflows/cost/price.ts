import {
  type ClusterRates,
  connectorCost,
  GROUP_COST,
  ratesOf,
  schemaCost,
  statementCost,
  topicCost,
} from '../../cost/savings.ts';
import { Owners } from '../../cost/teams.ts';
import type { BillLine } from '../../model/bill.ts';
import { groupBy, unique } from '../../model/collections.ts';
import type { ConnectorFinding } from '../../model/connector.ts';
import type { Period } from '../../model/cost.ts';
import type { Finding, FindingCost } from '../../model/finding.ts';
import type { Money } from '../../model/money.ts';
import type { SchemaFinding } from '../../model/schema.ts';
import type { StatementFinding } from '../../model/statement.ts';
import { addDays, type Day, dayOf } from '../../model/time.ts';
import type { GroupFinding, TopicFinding } from '../../model/topic-finding.ts';
import { addAmount } from '../../model/usage.ts';
import type { Run } from '../../run/run.ts';
import { storagePriceSettings } from '../../settings/cost.ts';
import { readBillLines } from '../../store/cost/documents.ts';
import { type CostBook, openCostBook } from './book.ts';
import { refreshCost } from './refresh.ts';
import { SplitTerms } from './terms.ts';

/** Savings come from the latest week of the bill, with room for a bill that is three days late. */
const RECENT_DAYS = 10;

type AnyFinding = TopicFinding | GroupFinding | SchemaFinding | ConnectorFinding | StatementFinding;

/** Adds an owner and a monthly cost to each finding, from what is stored. It asks no source. */
export async function priceFindings<F extends Finding>(run: Run, findings: F[]): Promise<F[]> {
  if (findings.length === 0) return findings;
  await refreshCost(run);
  const book = await openCostBook(run);
  const known = findings as Finding[] as AnyFinding[];
  const names = new Map([
    ...book.ledger.principalNames,
    ...[...book.catalog.clusters, ...book.ledger.clusters].map(({ id, name }): [string, string] => [id, name]),
  ]);
  const terms = new SplitTerms(run, book.ledger, book.reader.index.fileTerms);
  const owners = new Owners(terms.teams.rules, names);
  const costOf = await pricerOf(run, book, terms, known);
  const day = dayOf(run.startedAt);
  return findings.map((finding) => {
    const any = finding as Finding as AnyFinding;
    // After a leading spread, Node 20 gives each copy a hidden class of its own, which slows all who read it.
    return Object.assign({}, finding, { owner: ownerOf(any, owners, day), cost: costOf(any) });
  });
}

function recentPeriod(book: CostBook): Period {
  const { to } = book.select().period;
  return { from: addDays(to, 1 - RECENT_DAYS), to };
}

async function ratesByCluster(
  book: CostBook,
  clusters: string[],
  terms: SplitTerms,
): Promise<Map<string, ClusterRates>> {
  const lines =
    clusters.length === 0 ? [] : await book.reader.lines({ view: 'topic', period: recentPeriod(book), clusters });
  const byCluster = groupBy(lines, ({ clusterId }) => clusterId);
  return new Map(
    clusters.map((id) => [
      id,
      ratesOf(
        byCluster.get(id) ?? [],
        terms.settingsOf(id, book.nameOf(id)).read(storagePriceSettings).dollarsPerGbMonth,
      ),
    ]),
  );
}

async function pricerOf(
  run: Run,
  book: CostBook,
  terms: SplitTerms,
  findings: AnyFinding[],
): Promise<(finding: AnyFinding) => FindingCost | undefined> {
  const period = recentPeriod(book);
  const topicClusters = unique(findings.filter(({ kind }) => kind === 'topic').map(({ clusterId }) => clusterId));
  const [rates, sums, bill] = await Promise.all([
    ratesByCluster(book, topicClusters, terms),
    topicClusters.length === 0
      ? []
      : book.reader.sums(['clusterId', 'kind', 'name'], { view: 'topic', period, clusters: topicClusters }),
    readBillLines(run.workspace, await run.workspace.view(), period),
  ]);
  const recent = new Map<string, Money>(
    sums.map(({ kind, clusterId, name, amount }) => [`${kind} ${clusterId} ${name}`, amount]),
  );
  const byResource = groupBy(bill, ({ resourceId }) => resourceId);
  const linesOf = (id: string | undefined): BillLine[] => (id ? (byResource.get(id) ?? []) : []);
  const schemaCosts = new Map(
    [
      ...groupBy(
        findings.filter(({ kind }) => kind === 'schema'),
        ({ clusterId }) => clusterId,
      ),
    ].map(([registry, schemas]) => [
      registry,
      schemaCost(linesOf(registry), schemas.filter(({ verdict }) => verdict === 'unused').length),
    ]),
  );
  const unusedPartitions = new Map<string, number>();
  for (const finding of findings) {
    if (finding.kind !== 'topic' || finding.verdict !== 'unused') continue;
    addAmount(unusedPartitions, finding.clusterId, finding.partitionCount ?? 0);
  }
  return (finding) => {
    if (finding.kind === 'group') return GROUP_COST;
    if (finding.kind === 'schema') return schemaCosts.get(finding.clusterId);
    if (finding.kind === 'connector') return connectorCost(finding, linesOf(finding.connectorId));
    if (finding.kind === 'statement') return statementCost(finding, linesOf(finding.poolId));
    const ofCluster = rates.get(finding.clusterId);
    const allocated = recent.get(`topic ${finding.clusterId} ${finding.name}`);
    return ofCluster && topicCost(finding, ofCluster, allocated, unusedPartitions.get(finding.clusterId) ?? 0);
  };
}

/** A group belongs to whoever reads, which its topics do not tell. Only a rule can give it an owner. */
function ownerOf(finding: AnyFinding, owners: Owners, today: Day): string | undefined {
  const { clusterId, name } = finding;
  const present = (...values: (string | undefined)[]): string[] => values.filter((value) => value !== undefined);
  switch (finding.kind) {
    case 'topic':
      return owners.ofTopic(clusterId, name, today);
    case 'group':
      return owners.of(clusterId, { groups: [name] }, today);
    case 'schema':
      return owners.ofTopic(finding.topicClusterIds[0] ?? finding.unlistedOnClusterIds[0] ?? '', finding.topic, today);
    case 'connector':
      return owners.of(
        clusterId,
        { resources: present(finding.connectorId, name), principals: present(finding.principal) },
        today,
      );
    case 'statement':
      return owners.of('', { resources: present(finding.poolId), principals: present(finding.principal) }, today);
  }
}
