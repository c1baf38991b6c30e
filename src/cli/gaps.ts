import { groupBy, unique } from '../model/collections.ts';
import type { Gap } from '../model/evidence.ts';
import type { NameOf } from '../model/place-names.ts';
import { someOf } from '../text/format.ts';
import { paragraphs, styled, wrapped } from './terminal.ts';

/** What could not be seen and how to fix it. Gaps with one fix are told once, so one wrong key is one message. */
export function renderGaps(gaps: Gap[], nameOf: NameOf): string {
  const byFix = [...groupBy(gaps, (gap) => gap.nextStep).values()];
  const isRequired = (group: Gap[]): boolean => group.some((gap) => gap.required);
  const isFault = (group: Gap[]): boolean => group.some((gap) => gap.cause !== 'not_configured');
  const optional = byFix.filter((group) => !isRequired(group));
  const unconfigured = unique(
    optional
      .filter((group) => !isFault(group))
      .flat()
      .map((gap) => gap.subject),
  );
  const text = paragraphs(
    section(styled('yellow', 'Missing evidence, so this result is partial:'), byFix.filter(isRequired), nameOf),
    section('Optional checks that could not run:', optional.filter(isFault), nameOf),
    unconfigured.length > 0 &&
      styled(
        'dim',
        `Not configured, so not checked: ${unconfigured.join(', ')}. \`topicwise doctor\` says how to add them.`,
      ),
  );
  return wrapped(text);
}

function section(title: string, groups: Gap[][], nameOf: NameOf): string {
  const entries = groups.map((group) => {
    const subjects = unique(group.map((gap) => gap.subject)).join(', ');
    const clusters = unique(group.flatMap((gap) => gap.clusterId ?? [])).map(nameOf);
    const { detail, nextStep } = group.find((gap) => gap.required) ?? group[0] ?? {};
    return `  ${subjects}${clusters.length > 0 ? ` on ${someOf(clusters)}` : ''}: ${detail}\n    Next: ${nextStep}`;
  });
  return entries.length === 0 ? '' : [title, ...entries].join('\n');
}
