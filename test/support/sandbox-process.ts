import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Credentials, LargeSpec, Roles, SandboxOptions } from '../../src/sandbox/index.ts';

export interface RequestCounts {
  total: number;
  writes: number;
  byService: Record<string, number>;
  /** Keyed by method and path template. */
  byRoute: Record<string, number>;
  /** What the sandbox itself spent on them. */
  cpuSeconds: number;
}

export interface SandboxProcess {
  url: string;
  clusterIds: string[];
  env(clusterId?: string, roles?: Roles): Promise<Record<string, string>>;
  credentials(resource: string, roles?: Roles): Promise<Credentials>;
  advanceClock(milliseconds: number): Promise<void>;
  /** The requests since the last call. */
  takeCounts(): Promise<RequestCounts>;
  close(): Promise<void>;
}

/** Serves a large organisation from another process, so that its time and memory stay out of a measurement. */
export async function startSandboxProcess(spec: LargeSpec, given: SandboxOptions = {}): Promise<SandboxProcess> {
  // Where times come only with single versions, a scan waits for the registry's pace, and nothing else would be measured.
  const options = { ...given, quirks: { schemaTimestamps: 'everywhere', ...given.quirks } };
  const child = fork(new URL('sandbox-child.ts', import.meta.url), [JSON.stringify({ spec, options })], {
    execArgv: ['--import', 'tsx'],
    serialization: 'advanced',
  });
  const exited = once(child, 'exit');
  const waiting = new Map<number, (answer: unknown) => void>();
  child.on('message', ({ id, answer }: { id: number; answer: unknown }) => waiting.get(id)?.(answer));

  function answerTo<Answer>(id: number): Promise<Answer> {
    return new Promise((resolve, reject) => {
      waiting.set(id, (answer) => resolve(answer as Answer));
      exited.then(([code]) => reject(new Error(`The sandbox process ended with code ${code}.`)));
    });
  }

  function ask<Answer>(question: string, ...args: unknown[]): Promise<Answer> {
    const id = waiting.size;
    child.send({ id, question, args });
    return answerTo(id);
  }

  return {
    ...(await answerTo<{ url: string; clusterIds: string[] }>(0)),
    env: (clusterId, roles) => ask('env', clusterId, roles),
    credentials: (resource, roles) => ask('credentials', resource, roles),
    advanceClock: (milliseconds) => ask('advanceClock', milliseconds),
    takeCounts: () => ask('takeCounts'),
    async close() {
      child.kill();
      await exited;
    },
  };
}
