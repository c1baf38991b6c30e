import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TopicwiseError } from '../model/errors.ts';
import { type Claim, holderOf, isLive, makeClaim } from './lock-claim.ts';

/** Two processes that claim at once both step back, so even a caller that will not wait tries a few times. */
const LEAST_TRIES = 5;

/**
 * Runs `work` while no other process or task holds the lock in `folder`.
 * Each contender makes a claim under a name of its own and wins if it then finds no other live one.
 * So the claim of a dead process can be removed at once, with no race over a shared file.
 */
export async function withLock<T>(folder: string, what: string, waitMs: number, work: () => Promise<T>): Promise<T> {
  await mkdir(folder, { recursive: true });
  const giveUpAt = performance.now() + waitMs;
  for (let tries = 1; ; tries++) {
    const claim = await makeClaim(folder);
    try {
      const rival = await liveRival(claim);
      if (rival === undefined) return await work();
      if (tries >= LEAST_TRIES && performance.now() > giveUpAt) {
        throw new TopicwiseError(
          `${holderOf(rival)} is already working on ${what}.`,
          'Run again when it has finished.',
        );
      }
    } finally {
      await claim.withdraw();
    }
    await sleep(Math.random() * Math.min(10 * tries, 200));
  }
}

async function liveRival(own: Claim): Promise<string | undefined> {
  for (const name of await readdir(own.folder)) {
    if (name === own.name) continue;
    if (await isLive(name, own)) return name;
    await rm(join(own.folder, name), { force: true });
  }
  return undefined;
}
