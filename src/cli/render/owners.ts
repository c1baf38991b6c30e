import { formatMoney } from '../../model/money.ts';
import type { OwnerPeriod, RuleProposal } from '../../model/owner-sources.ts';
import { paragraphs, wrapped } from '../terminal.ts';

/** The YAML is neither wrapped nor coloured, so that it can be pasted. */
export function renderProposal({ amount, yaml }: RuleProposal): string {
  return paragraphs(
    wrapped(
      `These rules would claim ${formatMoney(amount)} of it, and nothing that has an owner. Paste them at the end of the list under \`teams:\`, and correct the teams, which are only taken from the names.`,
    ),
    yaml,
  );
}

export function renderOwnerPeriods(periods: OwnerPeriod[]): string {
  const lines = periods.map(({ from, to, owner, basis }) => `Owner from ${from} to ${to}: ${owner}. ${basis}`);
  return wrapped(lines.join('\n'));
}
