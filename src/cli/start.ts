import { CommanderError } from 'commander';
import { systemCodeOf } from '../model/errors.ts';
import type { Command } from './command.ts';
import { EXIT } from './exit-codes.ts';
import { parseAndRun } from './program.ts';

/** Runs the process as a program of these commands. Only here is the exit code set. */
export async function start(commands: Command[], args: string[]): Promise<void> {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on('error', (error) => {
    if (systemCodeOf(error) !== 'EPIPE') throw error;
  });
  try {
    await parseAndRun(commands, args, async (command, flags, argument) => {
      const { execute } = await import('./execute.ts');
      process.exitCode = await execute(command, flags, argument);
    });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  }
}
