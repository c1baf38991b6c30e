import { type RunOptions, withRun } from '../../src/run/open-run.ts';
import type { Run } from '../../src/run/run.ts';
import type { SettingInputs } from '../../src/settings/load.ts';
import { scratchFolder } from './cli.ts';

/** Calls a workflow in this process, which is far quicker than the binary, with no waits between retries. */
export function inRun<T>(options: Partial<SettingInputs> & RunOptions, work: (run: Run) => Promise<T>): Promise<T> {
  const env = {
    TOPICWISE_HOME: options.env?.TOPICWISE_HOME ?? scratchFolder(),
    RATE_LIMIT_BACKOFF_SECONDS: '0',
    ...options.env,
  };
  return withRun({ ...options, env, withoutFile: !env.CONFIG_FILE }, work);
}
