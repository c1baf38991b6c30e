import type { Run } from '../../src/collect/run.ts';
import type { SettingInputs } from '../../src/settings/load.ts';
import { type RunOptions, withRun } from '../../src/workflows/open-run.ts';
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
