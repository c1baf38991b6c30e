import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { monthPeriod } from '../../src/model/blocks.ts';
import type { CostFilter, SummaryBy } from '../../src/model/cost.ts';
import { daysBetween, HOUR_MS, startOfDay } from '../../src/model/time.ts';
import { GiB, Organisation } from '../../src/sandbox/index.ts';
import type { ExportFormat } from '../../src/store/cost/export.ts';
import { closeMonth, exportCost, reopenMonth } from '../../src/workflows/cost/index.ts';
import { costSandbox } from './cost.ts';
import { inRun } from './run.ts';

export const OCTOBER = monthPeriod('2026-10');
export const NOVEMBER = monthPeriod('2026-11');
export const TEAMS = [
  { team: 'shop', topics: 'big' },
  { team: 'risk', topics: 'small' },
];

/** A cluster that costs $100 a day from 1 October: `big` writes three quarters of its bytes, and `small` the rest. */
export async function billedMonths({ today = '2026-11-09', billedTo = '2026-11-07', metricsDays = 120 } = {}) {
  const org = new Organisation({ now: startOfDay(today) + 10 * HOUR_MS });
  const cluster = org.addCluster();
  cluster.addTopic('big', { bytesIn: 3 * GiB, ageDays: 200, producer: 'sa-1' });
  cluster.addTopic('small', { bytesIn: GiB, ageDays: 200, producer: 'sa-2' });
  const bill = (day: string, amount: number, lineType = 'KAFKA_NETWORK_WRITE', resourceId = cluster.id) => {
    const line = { day, lineType, amount, resourceId: resourceId || undefined };
    org.bill.lines.push(line);
    return line;
  };
  const lines = new Map(daysBetween(OCTOBER.from, billedTo).map((day) => [day, bill(day, 100)]));
  const workspace = await costSandbox(org, { metricsRetentionDays: metricsDays });
  const { env, folder, sandbox, run, configure } = workspace;
  configure({ teams: TEAMS });
  const confirmed = (flags: object) => ({ env, now: () => sandbox.clock.now(), flags: { '--yes': true, ...flags } });
  return {
    ...workspace,
    org,
    cluster,
    bill,
    revise: (day: string, amount: number) => Object.assign(lines.get(day) ?? {}, { amount }),
    close: (month: string, flags = {}) => inRun(confirmed(flags), (one) => closeMonth(one, month)),
    reopen: (month: string) => inRun(confirmed({}), (one) => reopenMonth(one, month)),
    async exported(filter: CostFilter, format: ExportFormat = 'csv', by?: SummaryBy) {
      await run((one) => exportCost(one, join(folder, 'export'), format, filter, by));
      return readFileSync(join(folder, 'export'), 'latin1');
    },
  };
}
