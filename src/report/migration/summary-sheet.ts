import type { Row } from 'write-excel-file/node';
import type { WorkedAssessment } from '../../migrate/assess/assess.ts';
import { type HourlyDimension, SIZING_PERCENTILE, type Tier } from '../../migrate/assess/sizing.ts';
import { describeWindow } from '../../model/assessment.ts';
import { DIMENSION_NAMES, DIMENSIONS, type Dimension, FIGURES_AS_OF } from '../../model/capacity.ts';
import {
  cell,
  DOLLARS,
  formula,
  heading,
  type InputAddress,
  TWO_DECIMALS,
  unitsFor,
  usageCost,
  wholeUnits,
} from './sheet-cells.ts';

export const TIER_NAMES: Record<Tier, string> = { enterprise: 'Enterprise', dedicated: 'Dedicated' };

/** The columns of Hourly_Load. */
export const HOURLY_COLUMNS: Record<Tier, Record<HourlyDimension, string>> = {
  enterprise: { ingress_mbps: 'B', egress_mbps: 'C', connections: 'D', requests_per_sec: 'E' },
  dedicated: { ingress_mbps: 'F', egress_mbps: 'G', connections: 'H', requests_per_sec: 'I' },
};

/** Each has a column of Summary, and one of Hourly_Load. */
export const SCENARIOS = [
  { title: 'As it is', column: 'B', billedColumn: 'J', withoutWaste: false },
  { title: 'Without unused topics', column: 'C', billedColumn: 'K', withoutWaste: true },
];

type ScenarioColumn = (typeof SCENARIOS)[number];

interface Context {
  scenario: ScenarioColumn;
  input: InputAddress;
  /** The address of another line, in this scenario's column. */
  line(key: string): string;
  workloads(column: string): string;
  hourly(column: string): string;
}

interface Line {
  key: string;
  label: string;
  format?: string;
  formula(context: Context): string;
}

/** The first line comes after the title, the window and the headings. */
const FIRST_LINE = 4;

function tierLines(tier: Tier): Line[] {
  const name = TIER_NAMES[tier];
  const unit = tier === 'enterprise' ? 'eCKUs' : 'CKUs';
  const sum = ({ workloads }: Context, column: string): string =>
    `SUMIF(${workloads('AL')},"${name}",${workloads(column)})`;
  const footprint = (key: string, label: string, column: string, unusedColumn: string): Line => ({
    key: `${tier} ${key}`,
    label: `${name}: ${label}`,
    format: TWO_DECIMALS,
    formula: (context) =>
      sum(context, column) + (context.scenario.withoutWaste ? `-${sum(context, unusedColumn)}` : ''),
  });
  const need = (dimension: Dimension): Line => ({
    key: `${tier} need ${dimension}`,
    label: `${name}: ${unit} for ${DIMENSION_NAMES[dimension]}`,
    format: TWO_DECIMALS,
    formula({ input, line, hourly }) {
      const [limit, margin] = [input(`${tier}_${dimension}`), `(1+${input('headroom')})`];
      if (dimension === 'partitions' || dimension === 'compacted_partitions') {
        return unitsFor(`${line(`${tier} ${dimension}`)}*${margin}`, limit);
      }
      const hours = hourly(HOURLY_COLUMNS[tier][dimension]);
      return unitsFor(`MAX(PERCENTILE(${hours},${SIZING_PERCENTILE})*${margin},MAX(${hours}))`, limit);
    },
  });
  const needs = ({ line }: Context): string =>
    `${line(`${tier} need ${DIMENSIONS[0]}`)}:${line(`${tier} need ${DIMENSIONS.at(-1)}`)}`;
  const asked = (context: Context): string => wholeUnits(`MAX(${needs(context)})`);
  const ifAny = ({ line }: Context, value: string, otherwise = '0'): string =>
    `IF(${line(`${tier} workloads`)}>0,${value},${otherwise})`;
  return [
    {
      key: `${tier} workloads`,
      label: `${name}: rows of Workloads`,
      formula: ({ workloads }) => `COUNTIF(${workloads('AL')},"${name}")`,
    },
    footprint('partitions', 'partitions', 'M', 'AM'),
    footprint('compacted_partitions', 'compacted partitions', 'N', 'AN'),
    footprint('storage', 'GB retained', 'Z', 'AO'),
    ...DIMENSIONS.map(need),
    {
      key: `${tier} units`,
      label: `${name}: ${unit}`,
      formula: (context) => ifAny(context, `MAX(${context.input(`${tier}_minimum_units`)},${asked(context)})`),
    },
    {
      key: `${tier} binding`,
      label: `${name}: limit that binds`,
      formula(context) {
        const belowMinimum = `${asked(context)}<${context.input(`${tier}_minimum_units`)}`;
        return ifAny(
          context,
          `IF(${belowMinimum},"${DIMENSION_NAMES.minimum}",${nameOfLargest(needs(context))})`,
          '""',
        );
      },
    },
    {
      key: `${tier} usage`,
      label:
        tier === 'enterprise'
          ? 'Enterprise: network and storage, a month'
          : 'Dedicated: its network and storage at Enterprise rates',
      format: DOLLARS,
      formula: (context) =>
        usageCost(sum(context, 'X'), sum(context, 'Y'), context.line(`${tier} storage`), context.input),
    },
  ];
}

const LINES: Line[] = [
  ...tierLines('enterprise'),
  {
    key: 'billed',
    label: 'Enterprise: eCKUs billed, mean of the hours',
    format: TWO_DECIMALS,
    formula: ({ line, hourly, scenario }) =>
      `IF(${line('enterprise workloads')}>0,AVERAGE(${hourly(scenario.billedColumn)}),0)`,
  },
  {
    key: 'capacity',
    label: 'Enterprise: eCKUs, a month',
    format: DOLLARS,
    formula: ({ line, input }) => `${line('billed')}*${input('hours_per_month')}*${input('ecku_hour')}`,
  },
  {
    key: 'fits',
    label: 'Enterprise: within the most eCKUs',
    formula: ({ line, input }) => `IF(${line('enterprise units')}<=${input('enterprise_max_units')},"yes","no")`,
  },
  ...tierLines('dedicated'),
  {
    key: 'remainder',
    label: 'Dedicated: what stays, a month',
    format: DOLLARS,
    formula({ line, input }) {
      const whole = `(${summaryAddress('enterprise usage', 'B')}+${summaryAddress('dedicated usage', 'B')})`;
      const capacity = `${line('dedicated units')}*${input('dedicated_cku_hour')}*${input('hours_per_month')}`;
      const usage = `IF(${whole}>0,${input('today_usage')}*${line('dedicated usage')}/${whole},0)`;
      return `IF(${line('dedicated workloads')}=0,0,IF(ISNUMBER(${input('dedicated_cku_hour')}),${capacity}+${usage},""))`;
    },
  },
  {
    key: 'total',
    label: 'After the move, a month',
    format: DOLLARS,
    formula: ({ line }) =>
      `IF(ISNUMBER(${line('remainder')}),${line('capacity')}+${line('enterprise usage')}+${line('remainder')},"")`,
  },
  {
    key: 'today',
    label: 'Today, a month',
    format: DOLLARS,
    formula: ({ input }) =>
      `IF(ISNUMBER(${input('today_capacity')}),${input('today_capacity')}+${input('today_usage')},"")`,
  },
  {
    key: 'saving',
    label: 'Saving, a month',
    format: DOLLARS,
    formula: ({ line }) => `IF(COUNT(${line('total')},${line('today')})=2,${line('today')}-${line('total')},"")`,
  },
];

export function summaryAddress(key: string, column: string): string {
  return `$${column}$${FIRST_LINE + LINES.findIndex((line) => line.key === key)}`;
}

/** The name of the largest of six cells that stand in the order of the dimensions. */
export function nameOfLargest(range: string): string {
  return `CHOOSE(MATCH(MAX(${range}),${range},0),${DIMENSIONS.map((dimension) => `"${DIMENSION_NAMES[dimension]}"`).join(',')})`;
}

export function summarySheet({ assessment, hours }: WorkedAssessment, input: InputAddress): Row[] {
  const { clusterName, window, workloads, asIs, withoutWaste, notes } = assessment;
  const scenarios = SCENARIOS.filter((scenario) => (scenario.withoutWaste ? withoutWaste : asIs));
  const contextOf = (scenario: ScenarioColumn): Context => ({
    scenario,
    input,
    line: (key) => summaryAddress(key, scenario.column),
    workloads: (column) => `Workloads!$${column}$2:$${column}$${workloads.length + 1}`,
    hourly: (column) => `Hourly_Load!$${column}$2:$${column}$${hours.length + 1}`,
  });
  const remarks = [
    ...(asIs ? asIs.blockers : ['The partitions or the storage were not measured, so there is no sizing.']),
    ...notes,
    `The limits and list prices in Price_Inputs are as of ${FIGURES_AS_OF}. Change them there, and this sheet follows.`,
    'To keep a workload on Dedicated, name it under migration.workloads in topicwise.yaml and run again, since Hourly_Load depends on who moves.',
  ];
  return [
    [heading(`Dedicated to Enterprise: ${clusterName}`)],
    [cell(describeWindow(window))],
    [null, ...scenarios.map(({ title }) => heading(title))],
    ...LINES.map((line) => [
      cell(line.label),
      ...scenarios.map((scenario) => formula(line.formula(contextOf(scenario)), line.format)),
    ]),
    [null],
    ...remarks.map((remark) => [cell(remark)]),
  ];
}
