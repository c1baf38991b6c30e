import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import * as files from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { HOUR_MS, MINUTE_MS } from '../model/time.ts';
import { withLock } from './lock.ts';

vi.mock('node:fs/promises', async (original) => {
  const real = await original<typeof files>();
  return { ...real, stat: vi.fn(real.stat) };
});

afterEach(() => {
  vi.useRealTimers();
  vi.mocked(files.stat).mockReset();
});

/** Far longer than the path of a socket may be. */
const lockFolder = () => join(scratchFolder(), 'a-deep-folder'.repeat(10), 'changes.lock');
const take = (folder: string) => withLock(folder, 'the cluster', 0, async () => 'taken');

/** It goes by our own process number and host name, as the first process of another container does. */
async function holdAsTwin(folder: string) {
  const program = `Object.defineProperty(process, 'pid', { value: ${process.pid} });
    const { withLock } = await import('${new URL('lock.ts', import.meta.url)}');
    await withLock(${JSON.stringify(folder)}, '', 0, () => new Promise((end) => { console.log('held'); setTimeout(end, 60000); }));`;
  const holder = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  return holder;
}

/** Makes the file system report a claim as that much older. Nothing can set a file's change time. */
async function age(claim: string, ms: number) {
  const { stat } = await vi.importActual<typeof files>('node:fs/promises');
  vi.mocked(files.stat).mockImplementation(async (path) => {
    const file = await stat(path);
    return String(path).endsWith(claim) ? Object.assign(file, { ctimeMs: file.ctimeMs - ms }) : file;
  });
}

test('a twin keeps its lock, even frozen and under a wrong clock, until the moment that it dies', async () => {
  const folder = lockFolder();
  const holder = await holdAsTwin(folder);
  await expect(take(folder)).rejects.toThrow(`Process ${process.pid} on`);

  holder.kill('SIGSTOP');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + HOUR_MS });
  await age(readdirSync(folder)[0], HOUR_MS);
  await expect(take(folder)).rejects.toThrow('is already working on the cluster');

  vi.mocked(files.stat).mockReset();
  holder.kill('SIGKILL');
  await once(holder, 'close');
  expect(await take(folder)).toBe('taken');
  expect([readdirSync(folder), readdirSync(join(folder, '..'))]).toEqual([[], ['changes.lock']]);
});

test.each([
  ['another machine', '7@token@elsewhere@mount'],
  ['a twin whose file system holds no sockets', `${process.pid}@token@${hostname()}`],
])('the claim of %s stands while its heart beats, whatever the two clocks say', async (_, claim) => {
  const folder = lockFolder();
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, claim), '');
  const theirClock = new Date(Date.now() - HOUR_MS);
  utimesSync(join(folder, claim), theirClock, theirClock);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3 * MINUTE_MS });
  await expect(take(folder)).rejects.toThrow('is already working');
  await age(claim, HOUR_MS);
  expect(await take(folder)).toBe('taken');
});

test('the tasks of one process take turns', async () => {
  const folder = lockFolder();
  const seen: number[] = [];
  let inside = 0;
  const work = async () => {
    seen.push(++inside);
    await new Promise((resolve) => setTimeout(resolve, 5));
    inside--;
  };
  await Promise.all(Array.from({ length: 5 }, () => withLock(folder, '', MINUTE_MS, work)));
  expect(seen).toEqual([1, 1, 1, 1, 1]);
});
