import { CommanderError } from 'commander';
import { systemCodeOf, writeProblemOf } from '../model/errors.ts';
import type { Command } from './command.ts';
import { EXIT } from './exit-codes.ts';
import { parseAndRun } from './program.ts';

const PRINT_AGAIN =
  'Next: Make room, or send it elsewhere. The command itself has run, so its changes and files stand.';

/** Runs the process as a program of these commands. Only here is the exit code set. */
export async function start(commands: Command[], args: string[]): Promise<void> {
  process.stdout.on('error', (error) => {
    // A reader that has seen enough, such as `head`, is no failure.
    if (systemCodeOf(error) === 'EPIPE') return;
    process.stderr.write(`Error: The result cannot be printed: ${writeProblemOf(error)}.\n${PRINT_AGAIN}\n`);
    process.exitCode = EXIT.failed;
  });
  // A log that cannot be written must not end a change halfway, or a week's watch.
  process.stderr.on('error', () => {});
  try {
    await parseAndRun(commands, args, async (command, flags, argument) => {
      const { execute } = await import('./execute.ts');
      const code = await execute(command, flags, argument);
      process.exitCode ??= code;
    });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode ??= error.exitCode === 0 ? EXIT.done : EXIT.usage;
  }
}
