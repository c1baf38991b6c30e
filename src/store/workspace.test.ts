import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { Documents } from './documents.ts';
import { Workspace } from './workspace.ts';

const counters = new Documents('counter');

function inAnotherProcess(folder, body) {
  const imports = `const { Workspace } = await import('${new URL('workspace.ts', import.meta.url)}');
    const { Documents } = await import('${new URL('documents.ts', import.meta.url)}');
    const workspace = new Workspace(${JSON.stringify(folder)});`;
  return spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', imports + body], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
}

afterEach(() => vi.useRealTimers());

it('creates nothing by looking', async () => {
  const folder = join(scratchFolder(), 'workspace');
  expect(await counters.read(new Workspace(folder), 'a')).toBeUndefined();
  expect(existsSync(folder)).toBe(false);
});

it('loses no update when processes commit side by side', async () => {
  const folder = scratchFolder();
  const body = `for (let i = 0; i < 15; i++) await new Documents('counter').update(workspace, 'a', (n = 0) => n + 1);`;
  await Promise.all([1, 2, 3].map(() => once(inAnotherProcess(folder, body), 'close')));
  expect(await counters.read(new Workspace(folder), 'a')).toBe(45);
});

it('refuses a lease that is held, and takes it over once its holder is killed', async () => {
  const workspace = new Workspace(scratchFolder());
  const holder = inAnotherProcess(
    workspace.folder,
    `await workspace.withLease('lkc-1', '', 0, () => new Promise((resolve) => { console.log('held'); setTimeout(resolve, 60000); }));`,
  );
  await once(holder.stdout, 'data');
  const take = () => workspace.withLease('lkc-1', 'cluster lkc-1', 0, async () => 'taken');
  await expect(take()).rejects.toThrow(`Process ${holder.pid} on`);
  holder.kill('SIGKILL');
  await once(holder, 'close');
  expect(await take()).toBe('taken');
});

it('keeps a replaced file for its readers, and prunes it later', async () => {
  const workspace = new Workspace(scratchFolder());
  await counters.write(workspace, [
    ['a', 1],
    ['kept', 1],
  ]);
  const { path } = (await workspace.view()).file('counter/a');
  await counters.write(workspace, [['a', 2]]);
  expect(existsSync(path)).toBe(true);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  await counters.write(workspace, [['b', 3]]);
  expect(existsSync(path)).toBe(false);
  expect(await counters.readAll(workspace)).toEqual([2, 3, 1]);
});

it('prunes only the documents of one kind that have not been renewed', async () => {
  const [workspace, others] = [new Workspace(scratchFolder()), new Documents('other')];
  for (const documents of [counters, others]) await documents.write(workspace, [['stale', 1]]);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  await counters.write(workspace, [['fresh', 2]]);
  await counters.prune(workspace, 60_000);
  expect([await counters.readAll(workspace), await others.readAll(workspace)]).toEqual([[2], [1]]);
});

it.each([
  ['{"format":3,"tables":[]}', /format 3.*reads up to format 2/],
  ['{"format":1,"entr', /damaged/],
])('refuses the manifest %s, and leaves the folder untouched', async (manifest, message) => {
  const workspace = new Workspace(scratchFolder());
  writeFileSync(join(workspace.folder, 'manifest.json'), manifest);
  await expect(counters.write(workspace, [['a', 1]])).rejects.toThrow(message);
  expect(readdirSync(workspace.folder)).toEqual(['manifest.json']);
  expect(readFileSync(join(workspace.folder, 'manifest.json'), 'utf8')).toBe(manifest);
});

it('refuses data that has lost its manifest, which a new one would prune', async () => {
  const { folder } = new Workspace(scratchFolder());
  await counters.write(new Workspace(folder), [['a', 1]]);
  rmSync(join(folder, 'manifest.json'));
  await expect(counters.write(new Workspace(folder), [['b', 1]])).rejects.toThrow('has data but no manifest');
});

it('shares a document that it wrote only until another writer replaces it', async () => {
  const folder = scratchFolder();
  const [shared, ours] = [new Documents('list', { sharesWritten: true }), new Workspace(folder)];
  const value = ['ours'];
  await shared.write(ours, [['a', value]]);
  expect(await shared.read(ours, 'a')).toBe(value);
  await shared.write(new Workspace(folder), [['a', ['theirs']]]);
  expect(await shared.read(ours, 'a')).toEqual(['theirs']);
});
