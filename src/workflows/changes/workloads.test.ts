import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Estate, openEstate, said, statuses } from '../../../test/support/estate.ts';
import { deleteGroups, deleteStatements, pauseConnectors, undoRun } from './index.ts';

const FOR_GOOD = { '--include-quiet': 'true', '--discard-data': 'true' };
const undo = (estate: Estate) => estate.apply((run) => undoRun(run, undefined));

describe('flink delete', () => {
  const listOf = ({ file }: Estate, ...rows: string[]) => ({
    '--input-file': file('idle.csv', ['statement_name,classification,statement_uid', ...rows].join('\n')),
  });

  test('stops and deletes what is still idle, and undo brings it back stopped', async () => {
    const estate = await openEstate();
    const before = estate.state();
    const report = await estate.apply(deleteStatements, {
      ...listOf(estate, 'idle-insert,IDLE', 'busy-insert,STUCK'),
      ...FOR_GOOD,
    });
    expect(statuses(report)).toEqual({ 'idle-insert': 'done', 'busy-insert': 'refused' });
    expect(estate.sandbox.writes().map(({ method }) => method)).toEqual(['PUT', 'DELETE']);
    await undo(estate);
    expect(estate.state()).toEqual(before);
    expect(estate.pool.statements.get('idle-insert')?.phase).toBe('STOPPED');
  });

  test('marks the stop of an INSERT as reversible and that of a SELECT as not, and undo resumes the first', async () => {
    const estate = await openEstate();
    estate.pool.addStatement('peek', { sql: 'SELECT * FROM `flink_input`;' });
    const report = await estate.apply(deleteStatements, { '--statements': 'idle-insert,peek', '--stop-only': 'true' });
    expect([said(report, 'idle-insert'), said(report, 'peek')]).toEqual([
      'stop statement (reversible)',
      'stop statement (not reversible)',
    ]);
    expect(said(await undo(estate), 'peek')).toMatch(/cannot resume/);
    expect(['idle-insert', 'peek'].map((name) => estate.pool.statements.get(name)?.stopped)).toEqual([false, true]);
  });

  test('a choice by name or class waives nothing', async () => {
    const estate = await openEstate();
    const dryRun = async (flags: object) =>
      statuses(await estate.apply(deleteStatements, { ...flags, ...FOR_GOOD, '--dry-run': 'true' }))['busy-insert'];
    expect(await dryRun({ '--statements': 'busy-insert' })).toBe('refused');
    expect(await dryRun({ ...listOf(estate, 'busy-insert,ACTIVE'), '--classification': 'ALL' })).toBe('refused');
    expect(await dryRun({ '--statements': 'busy-insert', '--force': 'true' })).toBe('planned');
  });

  test.each([
    [['--discard-data'], /not proven unused.*--include-quiet/],
    [['--include-quiet'], /destroys its state.*--discard-data/],
    [['--force'], /destroys its state.*--discard-data/],
  ])('with %j alone, a quiet statement stays, although an older list calls it unused', async (given, why) => {
    const { apply, file, sandbox } = await openEstate();
    const list = file(
      'old.csv',
      'statement_name,classification,idle_candidate,verdict\nidle-insert,IDLE,True,unused\n',
    );
    const flags = Object.fromEntries(given.map((flag) => [flag, 'true']));
    expect(said(await apply(deleteStatements, { '--input-file': list, ...flags }))).toMatch(why);
    expect(sandbox.writes()).toEqual([]);
  });

  test('without metrics it takes --force, and the plan names what was not checked', async () => {
    const estate = await openEstate();
    Object.assign(estate.env, { CONFLUENT_CLOUD_API_KEY: '', CONFLUENT_CLOUD_API_SECRET: '' });
    const flags = { ...listOf(estate, 'idle-insert,IDLE'), ...FOR_GOOD };
    expect(statuses(await estate.apply(deleteStatements, flags))).toEqual({ 'idle-insert': 'refused' });
    expect((await estate.apply(deleteStatements, { ...flags, '--force': 'true' })).items).toMatchObject([
      { status: 'done', notes: ['Not checked: metrics.'] },
    ]);
  });

  test('an approval does not cover a statement that has been re-created, even with --force', async () => {
    const estate = await openEstate();
    const report = await estate.apply(deleteStatements, {
      ...listOf(estate, 'idle-insert,IDLE,an-older-uid'),
      '--force': 'true',
    });
    expect(said(report)).toMatch(/re-created/);
    expect(estate.sandbox.writes()).toEqual([]);
  });

  test('a stop that meets a newer version of the statement reads it again', async () => {
    const { apply, pool, sandbox } = await openEstate();
    sandbox.faults.add({ method: 'PUT', times: 2, fault: { status: 409 } });
    await apply(deleteStatements, { '--statements': 'idle-insert', '--stop-only': 'true' });
    expect(pool.statements.get('idle-insert')?.phase).toBe('STOPPED');
  });

  test('a secret in the SQL stays out of the journal, and the plan says what that costs', async () => {
    const { apply, pool, folder } = await openEstate();
    pool.addStatement('jdbc', { sql: "INSERT INTO t /*+ OPTIONS('password' = 'hunter2-hunter2') */ SELECT 1" });
    expect(said(await apply(deleteStatements, { '--statements': 'jdbc', ...FOR_GOOD }))).toMatch(
      /undo cannot bring it back/,
    );
    expect(readFileSync(join(folder, '.topicwise/journal/1.jsonl'), 'utf8')).not.toContain('hunter2');
  });
});

describe('connectors pause', () => {
  test('pauses what is idle, and undo resumes it', async () => {
    const estate = await openEstate();
    const before = estate.state();
    const report = await estate.apply(pauseConnectors, { '--connectors': 'idle-source,busy-sink,typo' });
    expect(statuses(report)).toEqual({ 'idle-source': 'done', 'busy-sink': 'refused', typo: 'refused' });
    expect(estate.cluster.connectors.get('idle-source')?.state).toBe('PAUSED');
    await undo(estate);
    expect(estate.state()).toEqual(before);
  });

  test('never pauses a CDC connector from a list, and warns when it is named', async () => {
    const { apply, cluster, file } = await openEstate();
    cluster.addConnector('pg', { type: 'source', config: { 'connector.class': 'PostgresCdcSource' } });
    const list = file('idle.csv', 'connector_name,idle_candidate\npg,True\nidle-source,True\n');
    expect(statuses(await apply(pauseConnectors, { '--input-file': list }))).toEqual({
      pg: 'refused',
      'idle-source': 'done',
    });
    const named = await apply(pauseConnectors, { '--connectors': 'pg' });
    expect([statuses(named).pg, said(named)]).toEqual(['done', expect.stringMatching(/fill that database's disk/)]);
  });
});

test('groups delete says that it needs the Kafka protocol', async () => {
  const { apply } = await openEstate();
  await expect(apply(deleteGroups, { '--groups': 'shop' })).rejects.toThrow(/over the Kafka protocol/);
});
