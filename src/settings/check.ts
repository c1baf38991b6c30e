import { DAY_MS } from '../model/time.ts';
import { SettingGroup, type ValuesOf } from './setting.ts';
import { boolean, duration, integer, path, text } from './types.ts';

export const checkSettings = new SettingGroup('What check compares', {
  plan: { flag: '--plan', type: path, help: 'A plan, as `terraform show -json` or `tofu show -json` prints it.' },
  base: { flag: '--base', type: text('ref'), help: 'The Git revision to compare the declarations with.' },
});

export const checkOutputSettings = new SettingGroup('Output of check', {
  markdown: { flag: '--markdown', type: path, help: 'Write a comment for a pull request to this file.' },
  github: {
    flag: '--github',
    type: boolean,
    default: false,
    help: "Print GitHub's annotations, and add the result to the job's summary.",
  },
  summaryFile: { env: 'GITHUB_STEP_SUMMARY', type: path, help: "The job's summary. GitHub sets it." },
});

export const checkLimitSettings = new SettingGroup('Limits of check', {
  maxEvidenceAgeMs: {
    env: 'CHECK_MAX_EVIDENCE_AGE',
    yaml: 'check.max_evidence_age',
    type: duration,
    default: 2 * DAY_MS,
    defaultText: '2d',
    help: 'Stored findings that are older than this let no destroy or retention cut pass.',
  },
  maxPartitions: {
    env: 'CHECK_MAX_PARTITIONS',
    yaml: 'check.max_partitions',
    type: integer({ min: 1 }),
    help: 'No topic may be created with, or raised to, more partitions than this.',
  },
  maxRetentionMs: {
    env: 'CHECK_MAX_RETENTION',
    yaml: 'check.max_retention',
    type: duration,
    help: 'No topic may be created with, or raised to, a longer retention than this.',
  },
  requireOwner: {
    env: 'CHECK_REQUIRE_OWNER',
    yaml: 'check.require_owner',
    type: boolean,
    default: false,
    help: 'Each new topic must belong to a team.',
  },
  enforceBudgets: {
    env: 'CHECK_ENFORCE_BUDGETS',
    yaml: 'check.enforce_budgets',
    type: boolean,
    default: false,
    help: "What is added must fit between a team's forecast and its `monthly_budget`.",
  },
});

export type CheckLimits = ValuesOf<typeof checkLimitSettings>;
