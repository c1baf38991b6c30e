import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { billedMonths, NOVEMBER, OCTOBER, TEAMS } from '../../../test/support/closing.ts';
import { dollarsBy, dollarsOf } from '../../../test/support/cost.ts';
import { monthPeriod } from '../../model/blocks.ts';
import { sumOf } from '../../model/collections.ts';
import { DAY_MS } from '../../model/time.ts';
import { readView } from '../../views/index.ts';
import { closeMonth, closingHistory } from './index.ts';

const SINCE_OCTOBER = { from: OCTOBER.from };

describe('a closed month', () => {
  it('stays the same to the byte, whatever happens to rules, names, the bill and the rebuildable files', async () => {
    const { sync, close, configure, exported, run, bill, revise, cluster, env, rows } = await billedMonths();
    bill('2026-10-05', 33.3333, 'SUPPORT', '');
    configure({ teams: TEAMS, team_details: { shop: { cost_centre: 'CC-1' } } });
    await sync(SINCE_OCTOBER);
    const open = await exported(OCTOBER);
    await close('2026-10');
    const everything = async () => [
      await exported(OCTOBER),
      await exported(OCTOBER, 'focus'),
      await exported(OCTOBER, 'parquet'),
      await exported({ ...OCTOBER, view: 'principal' }),
      await exported(OCTOBER, 'csv', 'team'),
      await exported(OCTOBER, 'csv', 'environment'),
      await exported(OCTOBER, 'csv', 'month'),
      (await run((one) => readView(one, 'team', { team: 'shop', month: '2026-10' }))).statement,
    ];
    const frozen = await everything();
    expect(frozen[0]).toBe(open);
    expect(frozen[4]).toContain('shop,CC-1,2026-10-01,2026-10-31,2325.0000');

    configure({
      teams: [{ team: 'all', topics: '*' }],
      team_details: { shop: { cost_centre: 'CC-2' } },
      cost: { shared_cost: 'even' },
    });
    expect(await everything()).toEqual(frozen);
    Object.assign(cluster, { name: 'renamed' });
    revise('2026-10-20', 60);
    await sync();
    const data = join(env.TOPICWISE_HOME ?? '', 'data');
    const rebuildable = readdirSync(data).filter((name) => /^cost-(split|labels|index)/.test(name));
    expect(rebuildable.length).toBeGreaterThan(10);
    for (const name of rebuildable) truncateSync(join(data, name), 3);
    expect(await everything()).toEqual(frozen);
    await sync();
    expect(await everything()).toEqual(frozen);
    expect(dollarsBy(await rows({ from: '2026-10-31', to: '2026-11-01' }), 'team')).toEqual({
      shop: 75,
      risk: 25,
      all: 100,
    });
  }, 60_000);

  it('sends a late change to the first open month, on the day it was seen and to those who paid', async () => {
    const { sync, close, reopen, configure, rows, show, bill, revise, sandbox, run } = await billedMonths();
    configure({ teams: TEAMS, cost: { shared_cost: 'proportional' } });
    await sync(SINCE_OCTOBER);
    await close('2026-10');
    sandbox.clock.advance(DAY_MS);
    bill('2026-10-20', -4000, 'PROMO_CREDIT', '');
    revise('2026-10-02', 140);
    expect((await sync()).changes).toMatchObject([
      { day: '2026-10-02', amount: 400_000, bookedIn: '2026-11' },
      { day: '2026-10-20', amount: -40_000_000, bookedIn: '2026-11' },
    ]);
    const adjustments = { ...NOVEMBER, lineTypes: ['ADJUSTMENT'] };
    expect(dollarsBy(await rows(adjustments), 'date', 'product', 'team')).toEqual({
      '2026-11-10 KAFKA_NETWORK_WRITE of 2026-10-02 shop': 30,
      '2026-11-10 KAFKA_NETWORK_WRITE of 2026-10-02 risk': 10,
      '2026-11-10 PROMO_CREDIT of 2026-10-20 shop': -3000,
      '2026-11-10 PROMO_CREDIT of 2026-10-20 risk': -1000,
    });
    expect((await rows(adjustments, 'focus'))[0]).toMatchObject({ ChargeClass: 'Correction' });
    const { summary } = await show('team', NOVEMBER);
    expect(summary).toMatchObject({ billedDays: 7, adjustments: { months: ['2026-10'], amount: -39_600_000 } });
    expect(summary.reconciliation.difference).toBe(0);

    await reopen('2026-10');
    expect([dollarsOf(await rows(OCTOBER)), dollarsOf(await rows(NOVEMBER))]).toEqual([3100 - 3960, 700]);
    expect((await show('team', OCTOBER)).summary.changes).toHaveLength(2);
    expect(await run(closingHistory)).toMatchObject([
      { action: 'reopen', month: '2026-10', total: 31_000_000, actor: expect.stringContaining('@') },
      { action: 'close', month: '2026-10', total: 31_000_000 },
    ]);
  });

  it('keeps all months together equal to the bill, through any revisions, closes, reopenings and rules', async () => {
    const month = fc.constantFrom('2026-10', '2026-11');
    const day = fc.constantFrom('2026-10-02', '2026-10-20', '2026-11-02');
    const dollars = fc.integer({ min: -9999, max: 9999 }).map((cents) => cents / 100);
    const step = fc.oneof(
      fc.record({ revise: day, dollars }),
      fc.record({ credit: day, dollars }),
      { arbitrary: fc.record({ close: month }), weight: 2 },
      fc.record({ reopen: month }),
      fc.record({ policy: fc.constantFrom('separate', 'even', 'proportional'), team: fc.constantFrom('a', 'b') }),
    );
    const seen = new Set<string>();
    const property = fc.asyncProperty(fc.array(step, { minLength: 9, maxLength: 9 }), async (steps) => {
      const estate = await billedMonths({ today: '2026-12-09', billedTo: '2026-11-03' });
      await estate.sync(SINCE_OCTOBER);
      const frozen = new Map<string, string>();
      for (const one of steps) {
        if ('revise' in one) estate.revise(one.revise, one.dollars);
        if ('credit' in one) estate.bill(one.credit, one.dollars, 'PROMO_CREDIT', '');
        if ('dollars' in one) await estate.sync();
        if ('policy' in one)
          estate.configure({ teams: [{ team: one.team, topics: 'big' }], cost: { shared_cost: one.policy } });
        if ('close' in one && !frozen.has(one.close)) {
          await estate.close(one.close, { '--accept-gaps': true });
          frozen.set(one.close, await estate.exported(monthPeriod(one.close)));
        }
        if ('reopen' in one && frozen.has(one.reopen)) {
          const isHeld = one.reopen === '2026-10' && frozen.get('2026-11')?.includes(' of 2026-10-');
          if (isHeld) await expect(estate.reopen(one.reopen)).rejects.toThrow('while 2026-11 is closed');
          else frozen.delete((await estate.reopen(one.reopen)).month);
          seen.add(isHeld ? 'refused' : 'reopened');
        }
        const { summary } = await estate.show('team', { from: OCTOBER.from, to: '2026-12-31' });
        expect(summary.total).toBe(sumOf(estate.org.bill.lines, ({ amount = 0 }) => Math.round(amount * 10_000)));
        for (const [closed, bytes] of frozen) expect(await estate.exported(monthPeriod(closed))).toBe(bytes);
        if (summary.adjustments) seen.add('adjusted');
      }
    });
    const twiceRevised = [
      { close: '2026-10' as const },
      { revise: '2026-10-20' as const, dollars: 60 },
      { close: '2026-11' as const },
      { revise: '2026-10-20' as const, dollars: 100 },
      ...(['2026-10', '2026-11', '2026-10'] as const).map((reopen) => ({ reopen })),
    ];
    await fc.assert(property, { seed: 3, numRuns: 4, endOnFailure: true, examples: [[twiceRevised]] });
    expect([...seen].sort()).toEqual(['adjusted', 'refused', 'reopened']);
  }, 120_000);
});

describe('a close', () => {
  it('is refused while the month runs or has gaps that were not accepted, and happens once', async () => {
    const { sync, close, reopen, run } = await billedMonths({ metricsDays: 20 });
    await sync({ from: '2026-10-03' });
    await expect(close('2026-11', { '--accept-gaps': true })).rejects.toThrow('is not over');
    await expect(close('2026-09', { '--accept-gaps': true })).rejects.toThrow('Nothing is billed');
    await expect(close('2026-10')).rejects.toThrow(/2 days are not billed\. \$[\d,]+\.00 of the bill is unmeasured/);
    expect((await reopen('2026-10')).state).toBe('unchanged');
    expect(await run(closingHistory)).toEqual([]);
    const { closing } = await close('2026-10', { '--accept-gaps': true });
    expect(closing?.acceptedGaps?.notBilledDays).toEqual(['2026-10-01', '2026-10-02']);
    expect((await close('2026-10')).state).toBe('unchanged');
    expect(await run(closingHistory)).toEqual([closing]);
  });

  it('freezes only what was confirmed', async () => {
    const { sync, run, revise, revision } = await billedMonths();
    await sync(SINCE_OCTOBER);
    const before = await revision();
    await expect(run((one) => closeMonth(one, '2026-10'))).rejects.toThrow('needs confirmation');
    expect((await run((one) => closeMonth(one, '2026-10', async () => false))).state).toBe('declined');
    expect(await revision()).toBe(before);
    const whileTheBillChanges = async () => Boolean(revise('2026-10-02', 1) && (await sync()));
    await expect(run((one) => closeMonth(one, '2026-10', whileTheBillChanges))).rejects.toThrow('changed while');
    expect(await run(closingHistory)).toEqual([]);
  });

  it.each([0, 1])('is whole or absent when the process ends after %i commits', async (commits) => {
    const { sync, run, configure, rows, show } = await billedMonths();
    await sync(SINCE_OCTOBER);
    configure({ teams: [{ team: 'all', topics: '*' }] });
    const dying = run((one) => {
      const commit = one.workspace.commit.bind(one.workspace);
      const spy = vi.spyOn(one.workspace, 'commit').mockRejectedValue(new Error('ended'));
      if (commits === 1) spy.mockImplementationOnce(commit);
      return closeMonth(one, '2026-10', async () => true);
    });
    await expect(dying).rejects.toThrow('ended');
    expect((await show('team', OCTOBER)).summary.closed).toEqual([]);
    await run((one) => closeMonth(one, '2026-10', async () => true));
    configure({});
    expect(dollarsBy(await rows(OCTOBER), 'team')).toEqual({ all: 3100 });
  });
});
