import { monthPeriod } from '../../model/blocks.ts';
import type { CostFilter, CostSummary, Period } from '../../model/cost.ts';
import { SourceError, UsageError } from '../../model/errors.ts';
import type { Run } from '../../run/run.ts';
import { connectionSettings } from '../../settings/connection.ts';
import {
  costExportSettings,
  costFilterSettings,
  costPeriodSettings,
  costSettings,
  costShowSettings,
  teamSettings,
} from '../../settings/cost.ts';
import { flinkSettings } from '../../settings/flink.ts';
import { generalSettings } from '../../settings/general.ts';
import { usageSettings } from '../../settings/usage.ts';
import type { Breakdown, MoversBy } from '../../workflows/cost/read.ts';
import type { Command, CommandResult } from '../command.ts';
import { renderCostExport, renderCostReport, renderCostSync, renderTopicCost } from '../render/cost.ts';
import { paragraphs } from '../terminal.ts';

const USUAL_ROWS = 25;
const readingSettings = [costPeriodSettings, costSettings, teamSettings];

export const costCommands: Command[] = [
  {
    name: 'cost sync',
    makesMuchGarbage: true,
    summary: 'Read the bill and the usage, store both, and split the bill.',
    description: 'Without dates it reads whatever is new or may still change, starting where the metrics start.',
    settings: [...readingSettings, usageSettings, flinkSettings, ...connectionSettings],
    async run(run) {
      const { syncCost } = await import('../../workflows/cost/sync.ts');
      const { missingBills, gaps, ...result } = await syncCost(run, periodOf(run));
      const [missing] = missingBills;
      if (missing && !result.summary) {
        const detail = `${missing.detail} What was measured is stored, and is split once there is a bill.`;
        if (missing.cause === 'not_configured') throw new UsageError(detail, missing.nextStep);
        throw new SourceError(missing.cause, detail, missing.nextStep);
      }
      const withBilling = gaps.map((gap) => ({ ...gap, required: gap.required || gap.subject === 'billing' }));
      return { json: result, text: renderCostSync(result), gaps: withBilling };
    },
  },
  {
    name: 'cost show',
    summary: 'Show stored cost by topic, team, principal, cluster, line type or day.',
    description: 'Without dates it covers the last 30 billed days. It asks no source.',
    settings: [costShowSettings, costFilterSettings, ...readingSettings],
    async run(run) {
      const { showCost, showMovers } = await import('../../workflows/cost/read.ts');
      const usualLimit = run.settings.read(generalSettings).json ? 0 : USUAL_ROWS;
      const { movers, limit = usualLimit } = run.settings.read(costShowSettings);
      const filter = filterOf(run);
      const [by, most] = [breakdownOf(run, filter), limit === 0 ? undefined : limit];
      const report = await (movers ? showMovers(run, comparable(by), filter, most) : showCost(run, by, filter, most));
      return { json: report, text: renderCostReport(report), outcome: outcomeOf(report.summary) };
    },
  },
  {
    name: 'cost explain',
    summary: "Show how each line of the bill gave a topic's cost.",
    argument: '<topic>',
    settings: readingSettings,
    async run(run, topic = '') {
      const { explainCost } = await import('../../workflows/cost/read.ts');
      const topics = await explainCost(run, topic, {
        ...periodOf(run),
        clusters: run.settings.read(generalSettings).clusters,
      });
      return { json: { topics }, text: paragraphs(...topics.map(renderTopicCost)) };
    },
  },
  {
    name: 'cost export',
    summary: 'Write every row of the split as CSV, Parquet or FOCUS 1.2.',
    settings: [costExportSettings, costFilterSettings, ...readingSettings],
    async run(run) {
      const { exportCost } = await import('../../workflows/cost/read.ts');
      const { isStream } = await import('../../report/output-file.ts');
      const { out, format = out?.endsWith('.parquet') ? 'parquet' : 'csv' } = run.settings.read(costExportSettings);
      if (out === undefined) throw new UsageError('No file is given to write to.', 'Add --out FILE.');
      const result = await exportCost(run, out, format, filterOf(run));
      const text = renderCostExport(result);
      const piped = await isStream(out);
      if (piped) run.log.info(text);
      return { json: result, text: piped ? '' : text, outcome: outcomeOf(result.summary) };
    },
  },
];

function outcomeOf({ reconciliation }: CostSummary): CommandResult['outcome'] {
  return reconciliation.difference === 0 ? 'done' : 'failed';
}

function periodOf(run: Run): Partial<Period> {
  const { from, to, month } = run.settings.read(costPeriodSettings);
  if (month === undefined) return { from, to };
  if (from === undefined && to === undefined) return monthPeriod(month);
  throw new UsageError('--month is given as well as --from or --to.', 'Give one or the other.');
}

function filterOf(run: Run): CostFilter {
  const { teams, lineTypes, topics, principals, view } = run.settings.read(costFilterSettings);
  const { by, zombies } = run.settings.read(costShowSettings);
  const ofTopics = topics !== undefined || view === 'topic' || by === 'topic' || zombies;
  const ofPrincipals = principals !== undefined || view === 'principal' || by === 'principal';
  if (ofTopics && ofPrincipals) {
    throw new UsageError(
      'Topics and principals are two separate splits of the bill, since no metric says who used which topic.',
      'Ask for one of them at a time.',
    );
  }
  return {
    ...periodOf(run),
    clusters: run.settings.read(generalSettings).clusters,
    teams,
    lineTypes: lineTypes?.map((lineType) => lineType.toUpperCase()),
    names: topics ?? principals,
    view: ofPrincipals ? 'principal' : 'topic',
  };
}

function breakdownOf(run: Run, { view = 'topic' }: CostFilter): Breakdown {
  const { by = view, zombies } = run.settings.read(costShowSettings);
  if (zombies && by !== view) throw new UsageError(`--zombies lists topics, not rows by ${by}.`, 'Leave out --by.');
  if (by === 'environment' || by === 'month') throw new UsageError(`There is no table by ${by}.`, 'Choose another.');
  return zombies ? 'zombies' : by;
}

function comparable(by: Breakdown): MoversBy {
  if (by !== 'day' && by !== 'zombies') return by;
  throw new UsageError(
    `--movers does not go with ${by === 'day' ? '--by day' : '--zombies'}.`,
    'Give one or the other.',
  );
}
