import type { CommandResult } from '../../src/cli/command.ts';
import { commands } from '../../src/cli/commands/index.ts';
import { parseAndRun } from '../../src/cli/program.ts';
import type { RunOptions } from '../../src/run/open-run.ts';
import { inRun } from './run.ts';

export interface LineOptions extends RunOptions {
  env?: Record<string, string | undefined>;
  /** Stop once the flags and variables have been checked. */
  parseOnly?: boolean;
}

/** Splits `NAME=value command --flag "a b"` as a shell would. */
export function splitLine(line: string): { variables: Record<string, string>; args: string[] } {
  const words = [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  const firstArgument = words.findIndex((word) => !/^[A-Z_]+=/.test(word));
  const variables = Object.fromEntries(words.slice(0, firstArgument).map((word) => word.split(/=(.*)/, 2)));
  return { variables, args: words.slice(firstArgument) };
}

/** Runs a command line in this process and its current folder. For tests of so many lines that starting the binary would dominate. */
export async function runLine(line: string, { env, parseOnly, ...options }: LineOptions = {}): Promise<CommandResult> {
  const { variables, args } = splitLine(line);
  let result: CommandResult = { json: {}, text: '' };
  await parseAndRun(commands, args, (command, flags, argument) =>
    inRun({ ...options, flags, env: { ...env, ...variables } }, async (run) => {
      for (const group of command.settings) run.settings.read(group);
      if (!parseOnly) result = await command.run(run, argument);
    }),
  );
  return result;
}
