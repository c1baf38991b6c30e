import { unique } from '../model/collections.ts';
import type { Gap } from '../model/evidence.ts';
import { type Check, checkOf, type Finding, judge } from '../model/finding.ts';
import { KINDS } from '../model/kinds.ts';

/** What a step asks of a finding. A deletion asks for `unused`, unless the user typed `--include-quiet`. */
export type Stakes = 'reversible' | { includeQuiet: boolean };

/** The name of the objection that `--include-quiet` answers. */
const NOT_PROVEN = 'proof';

/**
 * What speaks against a step, by a finding that was made just now. A caller that has the answer to a check leaves
 * that check out, since the verdict is drawn again from those that are given.
 */
export function objectionsToStep({ kind, checks }: Pick<Finding, 'kind' | 'checks'>, stakes: Stakes): Check[] {
  const objections = checks.filter(isObjection);
  if (objections.length > 0 || stakes === 'reversible' || stakes.includeQuiet) return objections;
  if (judge(checks).verdict === 'unused') return [];
  const sentences = [
    'It is quiet, but not proven unused.',
    ...detailsOf(checks.filter(({ outcome }) => outcome === 'unproven' || outcome === 'unchecked')),
    `${KINDS[kind].gentlerWay} until a scan calls it unused, or add --include-quiet.`,
  ];
  return [checkOf(NOT_PROVEN)('unproven', unique(sentences).join(' '))];
}

/** For the plan of a deletion: one note that names every check that did not run, or none. */
export function notesOnUnchecked({ checks }: Pick<Finding, 'checks'>): string[] {
  const names = unique(checks.filter(({ outcome }) => outcome === 'unchecked' || outcome === 'missing').map(nameOf));
  return names.length === 0 ? [] : [`Not checked: ${names.join(', ')}.`];
}

/** How to get the evidence that was required and missing. */
export function adviceOn(gaps: Gap[]): string[] {
  return unique(gaps.filter(({ required }) => required).map(({ detail, nextStep }) => `${detail} ${nextStep}`));
}

export function isMissing({ outcome }: Check): boolean {
  return outcome === 'missing';
}

export function isObjection({ outcome }: Check): boolean {
  return outcome === 'use' || outcome === 'hold' || outcome === 'missing';
}

export function detailsOf(checks: Check[]): string[] {
  return checks.map(({ detail }) => detail);
}

function nameOf({ name }: Check): string {
  return name;
}
