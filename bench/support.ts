import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { BINARY, scratchFolder } from '../test/support/cli.ts';

export interface Timing {
  seconds: number;
  cpuSeconds: number;
  peakMegabytes: number;
  stdout: string;
}

interface TimeOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Any other exit code fails the benchmark. */
  exitCodes?: number[];
}

/** Times a whole process. CPU and memory come from GNU time (Debian's package `time`). */
export async function timeProcess(command: string, args: string[], options: TimeOptions = {}): Promise<Timing> {
  const { cwd = scratchFolder(), env, exitCodes = [0] } = options;
  const usageFile = join(scratchFolder(), 'usage');
  const startedAt = performance.now();
  const child = spawn('time', ['-f', '%U %S %M', '-o', usageFile, command, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const seconds = (performance.now() - startedAt) / 1000;
  if (!exitCodes.includes(code))
    throw new Error(`${args.join(' ')} exited with ${code}:\n${stdout.slice(-2000)}\n${stderr.slice(-2000)}`);
  const [user, system, kilobytes] = readFileSync(usageFile, 'utf8').trim().split(/\s/).slice(-3).map(Number);
  return { seconds, cpuSeconds: user + system, peakMegabytes: kilobytes / 1024, stdout };
}

export function timeTopicwise(args: string[], options?: TimeOptions): Promise<Timing> {
  return timeProcess(process.execPath, [BINARY, ...args], options);
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Prints one figure, and whether it meets its target. */
export function report(
  label: string,
  value: number,
  unit: string,
  target: { atMost?: number; atLeast?: number } = {},
): void {
  const { atMost, atLeast } = target;
  const goal = atMost === undefined ? atLeast !== undefined && `at least ${atLeast}` : `at most ${atMost}`;
  const met = value <= (atMost ?? Number.POSITIVE_INFINITY) && value >= (atLeast ?? 0);
  const figure = value.toLocaleString('en-US', { maximumFractionDigits: value < 100 ? 2 : 0 });
  console.log(`  ${label}: ${figure} ${unit}${goal ? ` (target ${goal}: ${met ? 'met' : 'MISSED'})` : ''}`);
}
