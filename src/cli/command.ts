import type { Gap } from '../model/evidence.ts';
import type { Run } from '../run/run.ts';
import type { SettingGroup } from '../settings/setting.ts';

export interface CommandResult {
  /** What `--json` prints, beside the gaps. */
  json: object;
  /** What a person reads. The gaps are printed after it. */
  text: string;
  /** A required gap gives exit code 3. */
  gaps?: Gap[];
  /** `partial` (items refused, or an incomplete answer) gives exit code 3, `failed` 1 and `unsafe` 4. */
  outcome?: 'done' | 'partial' | 'failed' | 'unsafe';
}

export interface Command {
  /** As typed: `scan`, or `topics orphaned`. */
  name: string;
  summary: string;
  /** More for `--help` and the reference. */
  description?: string;
  /** The script or tool that it stands in for. */
  replaces?: string;
  /** In commander's notation: `<topic>`, or `[run]`. */
  argument?: string;
  /** Their flags are added to the command, and their values are checked before it starts. */
  settings: SettingGroup[];
  /** Ctrl-C and SIGTERM abort `run.signal` and let the command finish, where otherwise they end the process. */
  handlesSignals?: boolean;
  /** It keeps little of what it allocates, so the heap may grow further between collections. */
  makesMuchGarbage?: boolean;
  /** The settings file is not loaded. */
  withoutConfigFile?: boolean;
  /** Imports its workflow lazily, so that `--help` does not pay for it. */
  run(run: Run, argument: string | undefined): Promise<CommandResult>;
}
