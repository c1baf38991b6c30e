import { z } from 'zod';
import { globProblem, splitGlobs, topicGlobProblem } from '../model/glob.ts';
import type { SettingType } from './setting.ts';
import { structure } from './types.ts';

function globWith(problemOf: (glob: string) => string | undefined): z.ZodType<string> {
  return z
    .string()
    .trim()
    .min(1)
    .superRefine((glob, context) => {
      const problem = problemOf(glob);
      if (problem) context.addIssue(`expected ${problem}`);
    });
}

/** `split` divides each text that was given, alone or as an item of a list. */
function listOf(glob: z.ZodType<string>, split: (text: string, isItem: boolean) => string[]): z.ZodType<string[]> {
  return z.preprocess(
    (given) => [given].flat().flatMap((one) => (typeof one === 'string' ? split(one, Array.isArray(given)) : [one])),
    z.array(glob).min(1, 'expected at least one name or glob'),
  );
}

export const topicGlob = globWith(topicGlobProblem);

/** No topic's name has a space in it, so spaces separate too. */
export const topicGlobs = listOf(topicGlob, (text) =>
  splitGlobs(text).flatMap((glob) => glob.replace(/,\s+/g, ',').split(/\s+/)),
);

/** An item of a list keeps its commas, as a principal such as `User:CN=app,OU=shop` needs. */
export const nameGlobs = listOf(globWith(globProblem), (text, isItem) =>
  isItem ? text.trim().split('\n') : splitGlobs(text),
);

const anyGlobs = structure('glob,...', listOf(globWith(globProblem), splitGlobs));

/** Globs separated by commas, or given by repeating the flag, or a YAML list. */
export const globList: SettingType<string[]> = {
  ...anyGlobs,
  arity: 'repeat',
  parse: (raw) => (Array.isArray(raw) && raw.length === 0 ? [] : anyGlobs.parse(raw)),
};
