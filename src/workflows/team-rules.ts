import type { Finding } from '../model/finding.ts';
import { someOf } from '../model/format.ts';
import { idleGlobs, type Ownable } from '../model/ownership.ts';
import { dayOf } from '../model/time.ts';
import type { Run } from '../run/run.ts';
import { teamSettings } from '../settings/cost.ts';
import type { CostBook } from './cost/book.ts';

/** A misspelt rule bills its topics to the next team that matches, and the totals still add up. */
export function warnOfUnbilledTeamRules(run: Run, book: CostBook): void {
  if (!run.settings.isSet(teamSettings.fields.rules)) return;
  const names = book.reader.labels.texts.flatMap((text) => [text, book.nameOf(text)]);
  warnOfIdle(run, { topics: names, principals: names, resources: names, clusters: names }, 'on the stored bills');
}

/** For what no bill shows: groups, and topics where there is no bill. */
export function warnOfUnfoundTeamRules(run: Run, findings: Finding[], { billed }: { billed: boolean }): void {
  const namesOf = (wanted: Finding['kind']): string[] | undefined => {
    const names = findings.filter(({ kind }) => kind === wanted).map(({ name }) => name);
    return names.length > 0 ? names : undefined;
  };
  warnOfIdle(run, { groups: namesOf('group'), topics: billed ? undefined : namesOf('topic') }, 'in this scan');
}

function warnOfIdle(run: Run, known: Ownable, where: string): void {
  const today = dayOf(run.now());
  const rules = (run.settings.read(teamSettings).rules ?? []).filter(({ to = today }) => to >= today);
  const idle = idleGlobs(rules, known).map(({ team, key, glob }) => `"${glob}" (${key} of ${team})`);
  if (idle.length > 0)
    run.log.warn(`These team rules match nothing ${where}: ${someOf(idle, 20)}. Check their spelling and case.`);
}
