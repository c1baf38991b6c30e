import { createInterface } from 'node:readline/promises';
import { UsageError } from '../model/errors.ts';
import type { ChangeReport } from '../model/plan.ts';
import type { CommandResult } from './command.ts';
import { renderOutcome, renderReport } from './render/changes.ts';
import { printable } from './terminal.ts';

export function askForYes(plan: ChangeReport): Promise<boolean> {
  return askAbout(renderReport(plan));
}

/** The plan and the question go to stderr, so that they are seen even where the result is piped away. */
export async function askAbout(plan: string): Promise<boolean> {
  process.stderr.write(`${printable(plan)}\n\n`);
  if (!process.stdin.isTTY) {
    throw new UsageError(
      'Nothing was changed: there is no terminal to confirm this on.',
      'Review the plan, then add --yes.',
    );
  }
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the prompt with no answer.
  const closed = new Promise<string>((resolve) => prompt.once('close', () => resolve('')));
  const answer = await Promise.race([prompt.question('Type yes to go ahead: ').catch(() => ''), closed]);
  prompt.close();
  return answer.trim().toLowerCase() === 'yes';
}

export function outcomeOf(reports: ChangeReport[]): CommandResult['outcome'] {
  const items = reports.flatMap((report) => report.items);
  const has = (wanted: string): boolean => items.some(({ status }) => status === wanted);
  const changedAny = items.some(({ steps }) => steps.some(({ outcome }) => outcome === 'done'));
  if (reports.some(({ state }) => state === 'declined') || (has('failed') && !changedAny)) return 'failed';
  return has('failed') || has('refused') ? 'partial' : 'done';
}

export function resultOf(report: ChangeReport): CommandResult {
  return { json: report, text: renderOutcome(report), outcome: outcomeOf([report]) };
}
