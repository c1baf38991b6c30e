import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemCodeOf, TopicwiseError } from '../model/errors.ts';

const HEARTBEAT_MS = 10_000;
/** How long a claim may go without a heartbeat when its process cannot be asked, or its number may have been reused. */
const STALE_MS = { otherHost: 2 * 60_000, thisHost: 30 * 60_000 };
/** Two processes that claim at once both step back, so even a caller that will not wait tries a few times. */
const LEAST_TRIES = 5;

const ownClaims = new Set<string>();

/**
 * Runs `work` while no other process or task holds the lock in `folder`.
 * Each contender writes a claim under a name of its own and wins if it then finds no other live one.
 * So the claim of a dead process can be removed at once, with no race over a shared file.
 */
export async function withLock<T>(folder: string, what: string, waitMs: number, work: () => Promise<T>): Promise<T> {
  const claim = `${process.pid}@${randomUUID()}@${encodeURIComponent(hostname())}`;
  const path = join(folder, claim);
  await mkdir(folder, { recursive: true });
  ownClaims.add(claim);
  const heartbeat = setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
  try {
    const giveUpAt = Date.now() + waitMs;
    for (let tries = 1; ; tries++) {
      await writeFile(path, '');
      const rival = await liveRival(folder, claim);
      if (rival === undefined) return await work();
      await rm(path);
      if (tries >= LEAST_TRIES && Date.now() > giveUpAt) {
        const [pid, , host] = rival.split('@');
        throw new TopicwiseError(
          `Process ${pid} on ${host} is already working on ${what}.`,
          'Run again when it has finished.',
        );
      }
      await sleep(Math.random() * Math.min(10 * tries, 200));
    }
  } finally {
    clearInterval(heartbeat);
    await rm(path, { force: true });
    ownClaims.delete(claim);
  }
}

async function liveRival(folder: string, ownClaim: string): Promise<string | undefined> {
  for (const claim of await readdir(folder)) {
    if (claim === ownClaim) continue;
    const state = await stateOf(folder, claim);
    if (state === 'live') return claim;
    if (state === 'dead') await rm(join(folder, claim), { force: true });
  }
  return undefined;
}

async function stateOf(folder: string, claim: string): Promise<'live' | 'dead' | 'withdrawn'> {
  const [pid, , host] = claim.split('@');
  const file = await stat(join(folder, claim)).catch(() => undefined);
  if (!file) return 'withdrawn';
  const silentMs = Date.now() - file.mtimeMs;
  if (host !== encodeURIComponent(hostname())) return silentMs < STALE_MS.otherHost ? 'live' : 'dead';
  if (Number(pid) === process.pid) return ownClaims.has(claim) ? 'live' : 'dead';
  return isRunning(Number(pid)) && silentMs < STALE_MS.thisHost ? 'live' : 'dead';
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) === 'EPERM';
  }
}
