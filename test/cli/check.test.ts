import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder, topicwise } from '../support/cli.ts';
import { textUnder } from '../support/fault-runs.ts';
import { planned, writePlan } from '../support/plans.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { smallEstate } from '../support/small-estate.ts';

const SECRET = 'planted-secret';

it('stops the destroy of a topic in use, in every form, and gives no secret away', async () => {
  const [sandbox, cwd] = [await sandboxFor(smallEstate()), scratchFolder()];
  const before = { name: 'orders', partitions: 2, credentials: [{ secret: SECRET }], config: { other: SECRET } };
  const plan = writePlan(scratchFolder(), [planned('delete', before, null)], { variables: { key: { value: SECRET } } });
  const env = { ...sandbox.env(), GITHUB_STEP_SUMMARY: join(cwd, 'summary.md') };
  const args = ['check', '--plan', plan, '--github', '--markdown', 'comment.md', '--log-level', 'debug'];
  const [text, json] = [await topicwise(args, { cwd, env }), await topicwise([...args, '--json'], { cwd, env })];
  expect([text.code, json.code, JSON.parse(json.stdout).outcome]).toEqual([4, 4, 'unsafe']);
  expect(text.stdout).toMatch(/^::error title=Unsafe%3A destroy orders::It is in use.*Readers +group shop.*No backup/s);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toBe(readFileSync(join(cwd, 'comment.md'), 'utf8').repeat(2));
  expect(JSON.stringify([text, json, textUnder(cwd)])).not.toContain(SECRET);
});

it('passes a plan with no topic changes, and nothing that it could not check', async () => {
  const cwd = scratchFolder();
  const run = (...args) => topicwise(['check', ...args], { cwd });
  expect((await run('--plan', writePlan(cwd, []))).code).toBe(0);
  expect((await run('--plan', writePlan(cwd, [planned('delete', { name: 'orders' }, null)]))).code).toBe(3);
  writeFileSync(join(cwd, 'broken.json'), `{"password": ${SECRET}`);
  const broken = await run('--plan', 'broken.json');
  expect([broken.code, JSON.stringify(broken).includes(SECRET)]).toEqual([3, false]);
  expect((await run()).code).toBe(2);
});
