import { groupBy, unique } from '../../model/collections.ts';
import { idleHoldersOf } from '../../model/graph.ts';
import { type AnyFinding, ofKind } from '../../model/kinds.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import { plural, someOf } from '../../text/format.ts';
import { styled } from '../terminal.ts';

const MOST_PAIRS = 3;

/** Idle connectors and statements, each with the silent topics that only it keeps. Empty where there are none. */
export function renderIdlePairs(findings: AnyFinding[]): string {
  const topics = ofKind(findings, 'topic').filter((topic) => idleHoldersOf(topic).length > 0);
  const holdersOf = (topic: TopicFinding): string =>
    someOf(unique(idleHoldersOf(topic).map(({ kind, name }) => `${kind} ${name}`)));
  const lines = [...groupBy(topics, holdersOf)].map(
    ([holders, held]) =>
      `  ${holders}, then ${held.length === 1 ? 'topic' : 'topics'} ${someOf(held.map(({ name }) => name))}`,
  );
  if (lines.length === 0) return '';
  const more = lines.length > MOST_PAIRS ? [styled('dim', `  and ${plural(lines.length - MOST_PAIRS, 'other')}`)] : [];
  return [
    'Silent topics that only something idle holds. Retire them together:',
    ...lines.slice(0, MOST_PAIRS),
    ...more,
  ].join('\n');
}
