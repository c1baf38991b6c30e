import { describe, expect, it } from 'vitest';
import { topicwise } from '../support/cli.ts';
import { billedMonths, OCTOBER } from '../support/closing.ts';

const cents = (text: string) => Math.round(Number(text.replace(/[$,]/g, '')) * 100);

describe("a month's routine", () => {
  it('goes from a sync to a file for finance, and is on the record', async () => {
    const { sync, env, folder, bill } = await billedMonths();
    // Each of these rounds down alone, and together they make a cent more.
    for (const id of ['lcc-1', 'lcc-2', 'lcc-3']) bill('2026-10-05', 1.004, 'CONNECT_NUM_TASKS', id);
    await sync({ from: OCTOBER.from });
    const cli = (line: string) => topicwise(line.split(' '), { env: env as Record<string, string>, cwd: folder });

    const [heading, rows] = (await cli('cost show --month 2026-10')).stdout.split('\n\n');
    expect(heading).toContain('$3,103.01');
    expect(rows?.match(/\$[\d,.]+/g)?.reduce((sum, one) => sum + cents(one), 0)).toBe(310_301);

    expect(await cli('cost close --month 2026-10')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/shop +\$2,325\.00.*add --yes/s),
    });
    expect(await cli('cost close --month 2026-10 --yes')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('2026-10 was closed by'),
    });
    expect((await cli('cost export --month 2026-10 --by team --out teams.csv')).code).toBe(0);
    expect(await cli('cost export --month 2026-11 --out rows.csv')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('2026-11-08 to 2026-11-30'),
    });
    expect((await cli('cost explain lcc-1 --month 2026-10')).stdout).toMatch(/CONNECT_NUM_TASKS +unowned +\$1\.00/);
    expect((await cli('cost reopen --month 2026-10 --yes')).code).toBe(0);
    expect((await cli('history')).stdout).toMatch(/2026-10 .* cost reopen +\$3,103\.01\n2026-10 .* cost close/);
  }, 60_000);
});
