import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { groupBy, sumOf } from '../../src/model/collections.ts';
import type { CostFilter, Period } from '../../src/model/cost.ts';
import { moneyFromDollars } from '../../src/model/money.ts';
import type { Run } from '../../src/run/run.ts';
import { type Organisation, type SandboxOptions, startSandbox } from '../../src/sandbox/index.ts';
import { type Breakdown, exportCost, showCost, syncCost } from '../../src/workflows/cost/index.ts';
import { readCsv, scratchFolder } from './cli.ts';
import { inRun } from './run.ts';

export type CostRow = Record<string, string>;

/** One workspace, with a settings file that a test can rewrite, and the cost workflows on it. */
export function costWorkspace(variables: Record<string, string>, now: () => number = Date.now) {
  const folder = scratchFolder();
  const env: Record<string, string | undefined> = {
    ...variables,
    TOPICWISE_HOME: join(folder, 'home'),
    CONFIG_FILE: join(folder, 'topicwise.yaml'),
  };
  const configure = (settings: object) => writeFileSync(join(folder, 'topicwise.yaml'), JSON.stringify(settings));
  configure({});
  const run = <T>(work: (run: Run) => Promise<T>) => inRun({ env, now }, work);
  return {
    env,
    folder,
    configure,
    run,
    sync: (period?: Partial<Period>) => run((one) => syncCost(one, period)),
    show: (by: Breakdown, filter?: CostFilter) => run((one) => showCost(one, by, filter)),
    revision: () => run(async ({ workspace }) => (await workspace.view()).revision),
    /** As `cost export` writes them. */
    async rows(filter?: CostFilter, format: 'csv' | 'focus' = 'csv'): Promise<CostRow[]> {
      await run((one) => exportCost(one, join(folder, 'rows.csv'), format, filter));
      return readCsv(folder, 'rows.csv');
    },
  };
}

/** A workspace on a sandbox that ends with the test. It has the Cloud key alone, unless the first cluster's is asked for. */
export async function costSandbox(org: Organisation, options: SandboxOptions & { clusterKey?: boolean } = {}) {
  const sandbox = await startSandbox(org, options);
  onTestFinished(() => sandbox.close());
  const variables = Object.entries(sandbox.env()).filter(
    ([name]) => options.clusterKey || /CLOUD_|METRICS_URL/.test(name),
  );
  const retention = { METRICS_RETENTION_DAYS: String(options.metricsRetentionDays ?? 7) };
  return { sandbox, ...costWorkspace({ ...Object.fromEntries(variables), ...retention }, () => sandbox.clock.now()) };
}

export function dollarsOf(rows: CostRow[], column = 'amount'): number {
  return sumOf(rows, (row) => moneyFromDollars(Number(row[column]))) / 10_000;
}

/** Dollars by the values of some columns, joined with spaces. */
export function dollarsBy(rows: CostRow[], ...columns: string[]): Record<string, number> {
  const groups = groupBy(rows, (row) => columns.map((column) => row[column]).join(' '));
  return Object.fromEntries([...groups].map(([key, alike]) => [key, dollarsOf(alike)]));
}
