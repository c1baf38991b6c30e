import { expect, test } from 'vitest';
import { measured, notMeasured } from '../../model/evidence.ts';
import type { Statement } from '../../model/statement.ts';
import { DAY_MS } from '../../model/time.ts';
import { judgeStatements, type StatementActivity, type StatementFacts } from './judge-statement.ts';

const NOW = Date.parse('2027-03-10T12:00:00Z');
const ago = (days: number) => NOW - days * DAY_MS;

function statement(more: Partial<Statement> = {}): Statement {
  const place = { environmentId: 'env-1', region: 'aws.us-east-1', poolId: 'lfcp-1', principal: undefined };
  const text = { sql: 'INSERT INTO b SELECT * FROM a', properties: new Map(), offsetTopics: [] };
  return {
    name: 's',
    uid: 'u',
    phase: 'RUNNING',
    createdAt: ago(300),
    updatedAt: ago(300),
    ...place,
    ...text,
    ...more,
  };
}

function activity(more: Partial<StatementActivity> = {}) {
  return measured({
    recordsIn: 0,
    recordsOut: 0,
    pendingRecords: 0,
    maxCfus: 1,
    cfuMinutes: 1440,
    firstBusyAt: ago(1),
    ...more,
  });
}

function history(days: number, records: Record<number, number> = {}) {
  const recordsByDay = new Map(Array.from({ length: days + 1 }, (_, back) => [ago(back + 0.5), records[back] ?? 0]));
  return measured({ from: ago(47), recordsByDay });
}

function judged(all: Partial<StatementFacts>[]) {
  const usual = {
    statement: statement(),
    activity: activity(),
    measuredSince: ago(1),
    history: undefined,
    earlier: undefined,
  };
  const statements = all.map((facts) => ({ ...usual, ...facts }));
  const snapshot = { statements, window: { from: ago(1), to: NOW }, rules: { recordsThreshold: 10, cycleDays: 45 } };
  const [{ classification, verdict, fault }] = judgeStatements(snapshot).findings;
  return `${classification} ${verdict}${fault ? ' fault' : ''}`;
}

const stopped = (daysAgo: number) => statement({ phase: 'STOPPED', updatedAt: ago(daysAgo) });

test.each<[string, Partial<StatementFacts>, string]>([
  ['records today', { activity: activity({ recordsOut: 11 }) }, 'ACTIVE in_use'],
  ['records two days ago', { history: history(7, { 2: 500 }) }, 'IDLE held'],
  ['records that an earlier scan saw', { history: history(7), earlier: { lastLifeAt: ago(30) } }, 'IDLE held'],
  ['a silent week', { history: history(7) }, 'IDLE quiet'],
  ['a silent cycle', { history: history(47) }, 'IDLE unused'],
  ['a trickle below the threshold', { history: history(47, { 20: 3 }) }, 'IDLE quiet'],
  ["a namesake's silent cycle", { history: history(47), statement: statement({ createdAt: ago(5) }) }, 'IDLE quiet'],
  ['a history that failed', { history: notMeasured('failed', 'Down.', 'Wait.') }, 'IDLE unknown'],
  ['a backlog', { history: history(47), activity: activity({ pendingRecords: 3_200_000 }) }, 'STUCK quiet fault'],
  ['a stop after work', { history: history(7, { 3: 500 }), statement: stopped(2) }, 'STOPPED held'],
  ['a stop after a silent cycle', { history: history(47), statement: stopped(0) }, 'STOPPED unused'],
  ['a stop that only our clock calls old', { statement: stopped(100) }, 'STOPPED quiet'],
])('%s', (_, facts, expected) => {
  expect(judged([facts])).toBe(expected);
});

test("a stop is old where the service's own dates say so", () => {
  expect(judged([{ statement: stopped(100) }, { statement: statement({ name: 'new', updatedAt: ago(3) }) }])).toBe(
    'STOPPED unused',
  );
});
