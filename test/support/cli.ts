import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'csv-parse/sync';

export const BINARY = fileURLToPath(new URL('../../dist/topicwise.js', import.meta.url));

export interface CliOptions {
  /** The whole environment. The machine's own variables never reach the binary. */
  env?: Record<string, string | undefined>;
  /** A new empty folder by default. */
  cwd?: string;
  input?: string;
}

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
  cwd: string;
}

const scratchRoot = mkdtempSync(join(process.env.TEST_SCRATCH ?? tmpdir(), 'topicwise-'));
process.on('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));

export function scratchFolder(): string {
  return mkdtempSync(join(scratchRoot, 'case-'));
}

/** Starts the built binary, for tests that signal it or watch it run. */
export function startTopicwise(
  args: string[],
  options: CliOptions = {},
): { child: ChildProcess; done: Promise<CliResult> } {
  const { cwd = scratchFolder(), env, input } = options;
  const child = spawn(process.execPath, [BINARY, ...args], { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env } });
  const result = { stdout: '', stderr: '', cwd };
  child.stdout.setEncoding('utf8').on('data', (text) => {
    result.stdout += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text) => {
    result.stderr += text;
  });
  child.stdin.end(input);
  return { child, done: new Promise((resolve) => child.on('close', (code) => resolve({ ...result, code }))) };
}

/** Runs the built binary as a user would. */
export function topicwise(args: string[], options: CliOptions = {}): Promise<CliResult> {
  return startTopicwise(args, options).done;
}

export function readCsv(...path: string[]): Record<string, string>[] {
  return parse(readFileSync(join(...path)), { columns: true });
}
