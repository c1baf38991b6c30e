import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startTopicwise, topicwise } from '../support/cli.ts';
import { type Estate, openEstate } from '../support/estate.ts';

/** Runs a line as a shell would: variables in front, and a `*` expanded. */
function shell({ env, folder }: Estate, line: string) {
  const words = line.split(' ');
  const variables = words
    .splice(0, words.indexOf('topicwise') + 1)
    .slice(0, -1)
    .map((word) => word.split('='));
  const args = words.flatMap((word) =>
    word.includes('*')
      ? readdirSync(folder).filter((name) => new RegExp(`^${word.replace('*', '.*')}$`).test(name))
      : word,
  );
  return topicwise(args, { cwd: folder, env: { ...env, ...Object.fromEntries(variables) } });
}

/** The original's lines with the command names swapped. `--yes` stands where a person would type it. */
const RECOMMENDED_WORKFLOW = [
  'topicwise topics orphaned',
  'topicwise groups health',
  'TEAM_OWNER=platform DECOMMISSION_DATE=2026-05-01 topicwise topics tag --action apply --input-file orphaned_topics.csv',
  'DRY_RUN=true topicwise topics revoke --revoke both --input-file orphaned_topics.csv',
  'topicwise topics revoke --revoke both --input-file orphaned_topics.csv --yes',
  'DRY_RUN=true topicwise topics delete --input-file orphaned_topics.csv --include-quiet --discard-data',
  'topicwise topics delete --input-file orphaned_topics.csv --include-quiet --discard-data --yes',
  'topicwise connectors idle',
  'topicwise connectors idle',
  'topicwise flink idle',
  'DRY_RUN=true topicwise flink delete --input-file idle_flink_statements_*.csv --include-quiet --discard-data',
  'topicwise flink delete --input-file idle_flink_statements_*.csv --include-quiet --discard-data --yes',
  'topicwise connectors dump',
];

test("the original's whole recommended workflow runs, and history tells of it", async () => {
  const estate = await openEstate();
  const { cluster, pool, sandbox } = estate;
  for (const line of RECOMMENDED_WORKFLOW) {
    const writes = sandbox.writes().length;
    const { code, stdout, stderr } = await shell(estate, line);
    expect(code, `${line}\n${stdout}\n${stderr}`).toBe(0);
    expect(sandbox.writes().length > writes, line).toBe(/--yes|--action apply/.test(line));
  }
  expect([[...cluster.topics.keys()], [...pool.statements.keys()]]).toEqual([['orders'], ['busy-insert']]);
  expect(cluster.acls.list()).toHaveLength(3);
  expect((await shell(estate, 'topicwise history')).stdout).toMatch(
    /4 +\S+Z +\S+@\S+ +flink delete.*\n3 .*topics delete .*2 changed\n2 .*topics revoke.*\n1 .*topics tag/,
  );
});

test('the exit code tells no terminal (2), a mistyped DRY_RUN (2), a refusal (3) and a failure (1) apart', async () => {
  const estate = await openEstate();
  const unconfirmed = await shell(estate, 'topicwise topics delete --topics legacy --include-quiet --discard-data');
  expect([unconfirmed.code, unconfirmed.stderr]).toEqual([
    2,
    expect.stringMatching(/delete topic[\s\S]*no terminal[\s\S]*--yes/),
  ]);
  expect(
    (await shell(estate, 'DRY_RUN=ture topicwise topics delete --topics legacy --include-quiet --discard-data --yes'))
      .code,
  ).toBe(2);
  expect(estate.sandbox.writes()).toEqual([]);

  const partial = await shell(
    estate,
    'topicwise topics delete --topics orders,legacy --include-quiet --discard-data --yes --json',
  );
  expect([partial.code, JSON.parse(partial.stdout)]).toMatchObject([
    3,
    { runId: 1, items: [{ status: 'refused' }, { status: 'done' }] },
  ]);
  estate.sandbox.faults.add({ write: true, fault: 'forbidden' });
  const denied = await shell(estate, 'topicwise topics delete --topics orders-v1 --include-quiet --discard-data --yes');
  expect([denied.code, denied.stdout]).toEqual([1, expect.stringContaining('CloudClusterAdmin')]);
});

test('after SIGKILL with a write in flight, the same command finishes the run, and one undo takes all of it back', async () => {
  const estate = await openEstate();
  const before = estate.state();
  const line = 'topicwise topics revoke --topics orders-v1,legacy --yes';
  const { child, done } = startTopicwise(line.split(' ').slice(1), {
    cwd: estate.folder,
    env: { ...estate.env, MAX_WORKERS: '1' },
  });
  const stop = estate.sandbox.onRequest(async () => {
    if (estate.sandbox.writes().length !== 2) return;
    child.kill('SIGKILL');
    await done;
  });
  await done;
  stop();
  expect((await shell(estate, 'topicwise history')).stdout).toContain('unfinished');
  expect((await shell(estate, line)).code).toBe(0);
  expect(estate.sandbox.writes()).toHaveLength(4);
  expect((await shell(estate, 'topicwise undo --yes')).code).toBe(0);
  expect(estate.state()).toEqual(before);
});
