import { unitMonthly } from '../cost/savings.ts';
import type { Advice } from '../model/advice.ts';
import type { BillLine } from '../model/bill.ts';
import { groupBy, sumOf, unique } from '../model/collections.ts';
import type { ConnectorFinding } from '../model/connector.ts';
import { isCandidate } from '../model/finding.ts';
import { ofKind } from '../model/kinds.ts';
import { formatMoney, roundMoney } from '../model/money.ts';
import type { StatementFinding } from '../model/statement.ts';
import { addAmount } from '../model/usage.ts';
import { plural } from '../text/format.ts';
import type { Rule } from './snapshot.ts';

type Told = Pick<Advice, 'current' | 'proposed' | 'monthlySaving' | 'reason' | 'risk' | 'basis' | 'estimated'>;
type Workload = ConnectorFinding | StatementFinding;

function adviceOf(kind: Advice['kind'], { clusterId, name, owner }: Workload, told: Told | undefined): Advice[] {
  return told ? [{ kind, clusterId, name, owner, applyCandidate: false, ...told }] : [];
}

function costNote({ cost }: Workload): string {
  return cost?.allocatedMonthly ? ` It costs ${formatMoney(cost.allocatedMonthly)} a month meanwhile.` : '';
}

function ofFault(workload: Workload, current: string): Told {
  return {
    current,
    proposed: 'have its owner look at the fault first',
    monthlySaving: 0,
    reason: `It is broken, which does not show that nobody needs it.${costNote(workload)}`,
    risk: 'What waits for it is lost if it is removed, or once the retention has passed.',
    basis: 'No saving is counted for a fault.',
  };
}

function countedWithWaste({ cost, reason }: Workload): Pick<Told, 'monthlySaving' | 'reason' | 'basis'> {
  const amount = cost?.avoidableMonthly ? `${formatMoney(cost.avoidableMonthly)} a month` : 'saving';
  return { monthlySaving: 0, reason, basis: `Its ${amount} is counted with the waste.` };
}

export const adviseConnectors: Rule = ({ findings, bill }) => {
  const connectors = ofKind(findings, 'connector');
  if (connectors.length === 0) return [];
  const linesOf = groupBy(bill, ({ resourceId }) => resourceId);
  const partitions = new Map<string, number>();
  for (const { clusterId, dependants, partitionCount = Number.POSITIVE_INFINITY } of ofKind(findings, 'topic')) {
    for (const { kind, name } of dependants) {
      if (kind === 'connector') addAmount(partitions, `${clusterId}/${name}`, partitionCount);
    }
  }
  return connectors.flatMap((connector) => {
    const { clusterId, name, connectorId } = connector;
    const lines = (connectorId && linesOf.get(connectorId)) || [];
    return adviceOf('connector', connector, ofConnector(connector, lines, partitions.get(`${clusterId}/${name}`)));
  });
};

/** `partitions` are those of all the topics that it is known to use. */
function ofConnector(connector: ConnectorFinding, lines: BillLine[], partitions: number | undefined): Told | undefined {
  const { state, taskCount, failedTaskCount, type, capturesChanges } = connector;
  const current = `${state.toLowerCase()}, ${plural(taskCount, 'task')}`;
  if (connector.fault)
    return ofFault(connector, failedTaskCount > 0 ? `${current}, ${failedTaskCount} failed` : current);
  const taskLines = lines.filter(({ charge, quantity }) => charge === 'capacity' && quantity);
  const each = unitMonthly(taskLines);
  if (each === undefined) return undefined;
  const risk = `Pausing saves nothing, since paused tasks are billed. \`topicwise connectors delete\` saves its config and offsets first, and an undo needs its secrets again.${capturesChanges ? ' Drop its replication slot too, or the database keeps its log.' : ''}`;
  if (isCandidate(connector)) {
    return { current, proposed: 'delete it, with `topicwise connectors delete`', risk, ...countedWithWaste(connector) };
  }
  if (state === 'PAUSED') {
    return {
      current,
      proposed: 'resume it, or delete it once it is shown to be unused',
      monthlySaving: 0,
      reason: `It is paused, and still billed.${costNote(connector)} ${connector.reason}`,
      risk,
      basis: 'It may still be needed, so no saving is counted.',
    };
  }
  const billed = sumOf(taskLines, ({ quantity = 0 }) => quantity) / 24 / unique(taskLines.map(({ day }) => day)).length;
  const spare = type === 'sink' && partitions ? Math.min(taskCount, billed) - partitions : 0;
  if (spare < 1 || connector.verdict === 'unknown') return undefined;
  return {
    current,
    proposed: `set tasks.max to ${partitions}`,
    monthlySaving: roundMoney(each * spare),
    reason: `Its topics have ${plural(partitions ?? 0, 'partition')}, and a sink cannot use more tasks than that.`,
    risk: 'The change restarts its tasks. Raise it again if its topics get more partitions.',
    basis: "Its tasks at the bill's own rate.",
  };
}

export const adviseStatements: Rule = ({ findings }) =>
  ofKind(findings, 'statement').flatMap((statement) => adviceOf('flink', statement, ofStatement(statement)));

/** A running statement is billed for one CFU at the least, so only a baseline above that can be given back. */
function ofStatement(statement: StatementFinding): Told | undefined {
  const { baselineCfus = 0, classification, cfuMinutes = 0, windowHours, cost } = statement;
  if (statement.fault) return ofFault(statement, 'stuck, with records waiting');
  if (classification !== 'IDLE' || baselineCfus <= 1) return undefined;
  const told = {
    current: `idle, with a baseline of ${plural(baselineCfus, 'CFU')}`,
    risk: 'Without a baseline, it takes longer to catch up when records come again.',
  };
  if (isCandidate(statement)) {
    return { ...told, proposed: 'stop it, or else remove its baseline', ...countedWithWaste(statement) };
  }
  const used = cfuMinutes / 60 / windowHours;
  if (!(used > 1)) return undefined;
  const monthly = cost?.avoidableMonthly;
  return {
    ...told,
    proposed: 'remove its baseline (spec.scaling.baseline_cfu)',
    monthlySaving: monthly && roundMoney((monthly * (Math.min(used, baselineCfus) - 1)) / used),
    reason: `It used ${used.toFixed(1)} CFUs on average while it had nothing to do.`,
    basis: "Its CFUs beyond the first, at its pool's rate on the bill.",
    estimated: 'It is not shown to be idle for a whole cycle, and it scales up again when it has work.',
  };
}
