import type { Assessment } from '../model/assessment.ts';
import type { BillLine, Charge, LineMeaning } from '../model/bill.ts';
import type { Finding } from '../model/finding.ts';
import type { CostLedger, LedgerAccount, SplitIndex } from '../model/ledger.ts';
import type { StoredWavePlan } from '../model/waves.ts';
import { CONFLUENT, meaningOf } from '../sources/confluent/line-types.ts';

/** How documents of workspace format 1 are read. Those that are not converted here have the same shape in format 2. */

const NO_PROOF = 'An earlier version of Topicwise judged that, without proof that it lasted for a whole cycle.';

/** In format 1, `unused` meant only that no check had objected. */
export function findingsFromFormat1<T extends { findings: Finding[] }>(stored: T): T {
  const detail = `${NO_PROOF} Run \`topicwise scan\` to judge it again.`;
  const quiet = (finding: Finding): Finding => ({
    ...finding,
    verdict: 'quiet',
    reason: `${finding.reason} ${detail}`,
    checks: [...finding.checks, { name: 'proof', outcome: 'unproven', detail }],
  });
  return { ...stored, findings: stored.findings.map((one) => (one.verdict === 'unused' ? quiet(one) : one)) };
}

function onlyQuiet(command: string): string {
  return `The topics that count as unused here were only quiet. ${NO_PROOF} Run \`topicwise migrate ${command}\` again.`;
}

export function wavePlanFromFormat1(plan: StoredWavePlan): StoredWavePlan {
  if (!plan.leftBehind.some(({ kind }) => kind === 'unused')) return plan;
  return { ...plan, unresolved: [...plan.unresolved, onlyQuiet('waves')] };
}

export function assessmentFromFormat1(assessment: Assessment): Assessment {
  return assessment.unusedTopicCount
    ? { ...assessment, notes: [...assessment.notes, onlyQuiet('assess')] }
    : assessment;
}

/** Format 1 knew the bill of one Confluent organisation, which only its ledger names, and these rate-card lines. */
const SOLE_ACCOUNT = { provider: CONFLUENT, account: '' };
const SELF_MANAGED = 'self-managed';
const RATE_CARD_CHARGES = new Map<string, Charge>([
  ['SELF_KAFKA_COMPUTE', 'capacity'],
  ['SELF_KAFKA_STORAGE', 'storage'],
  ['SELF_KAFKA_NETWORK_INGRESS', 'ingress'],
  ['SELF_KAFKA_NETWORK_EGRESS', 'egress'],
]);

export function billFromFormat1(lines: BillLine[]): BillLine[] {
  return lines.map((line) => Object.assign(line, SOLE_ACCOUNT, meaningOf(line.lineType)));
}

export function ledgerFromFormat1(
  stored: CostLedger & { organisationId?: string; billDays: LedgerAccount['days'] },
): CostLedger {
  const { organisationId: account = '', billDays: days, clusters, principalNames } = stored;
  return {
    accounts: account === '' && Object.keys(days).length === 0 ? [] : [{ provider: CONFLUENT, account, days }],
    clusters: clusters.map((cluster) => ({ ...cluster, provider: cluster.rateCards ? SELF_MANAGED : CONFLUENT })),
    principalNames,
  };
}

type Block1 = Omit<SplitIndex['blocks'][number], 'lineTypes'> & { lineTypes: string[] };

export function splitIndexFromFormat1(index: Omit<SplitIndex, 'blocks'> & { blocks: Block1[] }): SplitIndex {
  const withMeaning = (lineType: string): [string, LineMeaning] => {
    const charge = RATE_CARD_CHARGES.get(lineType);
    return [lineType, charge ? { service: 'kafka', charge } : meaningOf(lineType)];
  };
  const blocks = index.blocks.map((block) => ({
    ...block,
    accounts: [{ ...SOLE_ACCOUNT, chargedDays: block.chargedDays, clusters: block.clusters }],
    lineTypes: block.lineTypes.map(withMeaning),
  }));
  return { ...index, blocks };
}
