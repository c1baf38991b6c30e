import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { open, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { systemCodeOf } from '../model/errors.ts';
import { MINUTE_MS } from '../model/time.ts';

const HEARTBEAT_MS = 10_000;
/** How long a claim may go without a heartbeat when its process cannot be asked, or its number may have been reused. */
const STALE_MS = { unseen: 2 * MINUTE_MS, running: 30 * MINUTE_MS };
/** A socket's whole path must fit in 108 bytes. */
const HOST = encodeURIComponent(hostname()).slice(0, 56);

/**
 * A process's bid for a lock. On Linux it is a listening socket, which the kernel shuts when the process ends, and
 * which containers can reach whatever their process numbers, host names and clocks. Elsewhere it is an empty file.
 * Both get a heartbeat, for rivals that cannot ask the kernel.
 */
export interface Claim {
  folder: string;
  /** `pid@token@host@mount`. */
  name: string;
  withdraw(): Promise<void>;
}

export async function makeClaim(folder: string): Promise<Claim> {
  const mount = await mountOf(folder);
  const name = [process.pid, randomBytes(6).toString('base64url'), HOST, mount].join('@');
  const path = join(folder, name);
  const server = mount === '' ? undefined : await listenAs(folder, name).catch(() => undefined);
  // Some file systems cannot hold a socket.
  if (!server) await writeFile(path, '');
  const heartbeat = setInterval(() => utimes(path, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
  return {
    folder,
    name,
    async withdraw() {
      clearInterval(heartbeat);
      await rm(path, { force: true }).finally(() => server?.close());
    },
  };
}

export function holderOf(name: string): string {
  const [pid, , host] = name.split('@');
  return `Process ${pid} on ${host}`;
}

export async function isLive(name: string, own: Claim): Promise<boolean> {
  const [pid, , host, mount] = name.split('@');
  const file = await stat(join(own.folder, name)).catch(() => undefined);
  if (!file) return false;
  const answer = file.isSocket() && mount === own.name.split('@')[3] ? await knock(own.folder, name) : undefined;
  if (answer !== undefined) return answer;
  // The file system stamps both of these times, so the clocks of the two processes play no part.
  const silentMs = (await stat(join(own.folder, own.name))).ctimeMs - file.ctimeMs;
  const sharesPids = process.platform !== 'linux' && host === HOST;
  return sharesPids ? isRunning(Number(pid)) && silentMs < STALE_MS.running : silentMs < STALE_MS.unseen;
}

/** A socket answers only under the kernel that made it, and through the same mounted file system. Empty without Linux. */
async function mountOf(folder: string): Promise<string> {
  const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8').catch(() => undefined);
  if (boot === undefined) return '';
  const { dev } = await stat(folder);
  return createHash('sha256').update(`${boot} ${dev}`).digest('base64url').slice(0, 8);
}

/** A socket exists a moment before it listens, and would then seem dead. So it starts outside the lock's folder. */
function listenAs(folder: string, name: string): Promise<Server> {
  return withShortPath(join(folder, '..'), async (parent) => {
    const server = createServer((socket) => socket.destroy()).unref();
    try {
      await once(server.listen({ path: join(parent, name), exclusive: true }), 'listening');
      await rename(join(parent, name), join(folder, name));
      return server;
    } catch (error) {
      server.close();
      throw error;
    }
  });
}

/** Whether a process listens there. Undefined where the kernel does not say, as for another user's socket. */
function knock(folder: string, name: string): Promise<boolean | undefined> {
  return withShortPath(folder, async (short) => {
    const socket = connect(join(short, name));
    try {
      await once(socket, 'connect');
      return true;
    } catch (error) {
      const code = systemCodeOf(error);
      // A holder that is frozen accepts nobody, and its queue fills up.
      if (code === 'EAGAIN') return true;
      return code === 'ECONNREFUSED' ? false : undefined;
    } finally {
      socket.destroy();
    }
  });
}

async function withShortPath<T>(folder: string, work: (path: string) => Promise<T>): Promise<T> {
  const handle = await open(folder, 'r');
  try {
    return await work(`/proc/self/fd/${handle.fd}`);
  } finally {
    await handle.close();
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCodeOf(error) === 'EPERM';
  }
}
