import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import type { Assessment, Scenario } from '../../src/model/assessment.ts';
import { DIMENSION_NAMES } from '../../src/model/capacity.ts';
import { startSandbox } from '../../src/sandbox/index.ts';
import { runProgram } from '../rig/cache.ts';
import { recalculate } from '../rig/libreoffice.ts';
import { readCsv, scratchFolder, topicwise } from '../support/cli.ts';
import { clusterToMigrate } from '../support/migration.ts';

const folder = scratchFolder();
const CASES = ['usual', 'overridden', 'unpriced'] as const;
const OVERRIDES = `migration:
  target_sla: "99.9"
  limits: {enterprise_compacted_partitions: 0.25, headroom: 0.1}
  prices: {ecku_hour: 1.75, read_gb: 0}
  workloads:
    - {principal: strict, needs_dedicated_broker_config: no, private_networking_pattern: "=1+1 <&>"}
`;

const books = new Map<string, { assessment: Assessment; sheets: Record<string, string[][]> }>();

beforeAll(async () => {
  const sandbox = await startSandbox(clusterToMigrate());
  writeFileSync(join(folder, 'overrides.yaml'), OVERRIDES);
  const environments = [
    sandbox.env(),
    { ...sandbox.env(), CONFIG_FILE: 'overrides.yaml' },
    // These roles cannot read Tableflow, and a key that is rejected would leave every topic unknown.
    {
      ...sandbox.env(undefined, ['DeveloperRead', 'MetricsViewer']),
      CONFLUENT_TABLEFLOW_API_KEY: '',
      CONFLUENT_TABLEFLOW_API_SECRET: '',
    },
  ];
  const assessments: Assessment[] = [];
  for (const [at, name] of CASES.entries()) {
    const args = ['migrate', 'assess', '--json', '--out', `${name}.csv`, '--xlsx', `${name}.xlsx`];
    assessments.push(
      JSON.parse((await topicwise(args, { cwd: folder, env: { ...environments[at], CYCLE_DAYS: '5' } })).stdout)
        .assessment,
    );
  }
  await sandbox.close();
  const sheets = await recalculate(...CASES.map((name) => join(folder, `${name}.xlsx`)));
  for (const [at, name] of CASES.entries()) books.set(name, { assessment: assessments[at], sheets: sheets[at] });
});

const bookOf = (name: string) => books.get(name) as NonNullable<ReturnType<typeof books.get>>;

describe.each(CASES)('the %s workbook, recalculated by LibreOffice', (name) => {
  it.each([
    ['asIs', 1],
    ['withoutWaste', 2],
    ['asIs', 3],
    ['withoutWaste', 4],
  ] as const)('gives our own figures: %s, in column %i', (which, column) => {
    const { assessment, sheets } = bookOf(name);
    const scenario = assessment[which] as Scenario;
    const shown = Object.fromEntries(
      sheets.Summary.map((row) => [
        row[0],
        row[column] && (Number.isNaN(Number(row[column])) ? row[column] : Number(row[column])),
      ]),
    );
    const dollars = (amount: number | undefined) => (amount === undefined ? '' : expect.closeTo(amount / 10_000, 3));
    expect(shown).toMatchObject({
      'Enterprise: eCKUs': scenario.enterprise?.units,
      'Enterprise: limit that binds': DIMENSION_NAMES[scenario.enterprise?.binding ?? 'minimum'],
      'Enterprise: eCKUs for ingress': expect.closeTo(scenario.enterprise?.needs.ingress_mbps ?? 0, 5),
      'Enterprise: eCKUs billed, mean of the hours': expect.closeTo(scenario.enterprise?.meanBilledUnits ?? 0, 6),
      'Enterprise: eCKUs, a month': dollars(scenario.enterpriseCapacity),
      'Enterprise: network and storage, a month': dollars(scenario.enterpriseUsage),
      'Dedicated: CKUs': scenario.dedicated?.units ?? 0,
      'Dedicated: what stays, a month': dollars(scenario.dedicatedRemainder),
      'After the move, a month': dollars(scenario.total),
      'Today, a month': dollars(assessment.today?.total),
      'Saving, a month': dollars(scenario.saving),
    });
  });

  it("gets from each line's formulas the results that stand beside them", () => {
    const { Summary } = bookOf(name).sheets;
    const lines = Summary.slice(3, Summary.findIndex(([label]) => label === 'Saving, a month') + 1);
    expect(lines.length).toBeGreaterThan(30);
    for (const [label, ...cells] of lines) {
      for (const [result, calculated] of [
        [cells[0], cells[2]],
        [cells[1], cells[3]],
      ]) {
        // A limit that was not checked has no result, and asks for no units in a formula.
        if (Number.isNaN(Number(calculated))) expect(result, label).toBe(calculated);
        else expect(Number(result), label).toBeCloseTo(Number(calculated), 3);
      }
    }
  });

  it("holds this run's results as plain values, for readers that calculate nothing", async () => {
    const unpacked = scratchFolder();
    await runProgram('jar', ['xf', join(folder, `${name}.xlsx`)], unpacked);
    const xml = readFileSync(join(unpacked, 'xl/worksheets/sheet3.xml'), 'utf8');
    const columns = [...xml.matchAll(/<c r="([A-Z])\d+"[^>]*><f>/g)].map(([, column]) => column);
    expect([...new Set(columns)]).toEqual(['D', 'E']);
  });

  it("shares Enterprise's cost out to the workloads that move, and has no error in any cell", () => {
    const { assessment, sheets } = bookOf(name);
    const [headings, ...rows] = sheets.Workloads;
    const shared = rows.reduce((sum, row) => sum + Number(row[headings.indexOf('enterprise_monthly_cost')]), 0);
    expect(shared).toBeCloseTo(
      ((assessment.asIs?.enterpriseCapacity ?? 0) + (assessment.asIs?.enterpriseUsage ?? 0)) / 10_000,
      3,
    );
    expect(
      Object.values(sheets)
        .flat(2)
        .filter((text) => /^#|^Err:/.test(text)),
    ).toEqual([]);
  });
});

it("has the CSV's columns as A to Z, and keeps users' text as text", () => {
  const [headings, ...rows] = bookOf('overridden').sheets.Workloads;
  const csv = readCsv(folder, 'overridden.csv');
  expect(headings.slice(0, 26)).toEqual(Object.keys(csv[0]));
  expect(rows.map((row) => [row[0], row[9], row[12], row[25]])).toEqual(
    csv.map((row) => [row.workload_id, row.peak_ingress_mbps, row.partitions, row.monthly_storage_gb]),
  );
  expect([rows[1][1], rows[2][21]]).toEqual(['=HYPERLINK("x")', '=1+1 <&>']);
});

it('says where each price comes from, and follows the overrides', () => {
  const { assessment, sheets } = bookOf('overridden');
  const inputs = sheets.Price_Inputs.map((row) => row.slice(0, 3).join(' '));
  expect(inputs).toEqual(
    expect.arrayContaining(['ecku_hour 1.75 your setting', 'write_gb 0.05 unconfirmed list price']),
  );
  expect(assessment.asIs?.enterprise).toMatchObject({ units: 14, binding: 'compacted_partitions' });
});

it('has a topic to leave out, so that the two scenarios differ', () => {
  const { asIs, withoutWaste } = bookOf('usual').assessment;
  expect(withoutWaste?.total).toBeLessThan(asIs?.total ?? 0);
});
