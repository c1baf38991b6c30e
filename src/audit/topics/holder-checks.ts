import { sumOf } from '../../model/collections.ts';
import { type Gap, valueIfMeasured } from '../../model/evidence.ts';
import { type Check, checkOf } from '../../model/finding.ts';
import { plural, someOf } from '../../model/format.ts';
import type { Dependant } from '../../model/graph.ts';
import { dayOf } from '../../model/time.ts';
import type { Reader, TopicFacts } from './facts.ts';

const MOST_HOLDERS_NAMED = 3;

/** Undefined unless every group's lag on the topic is known. */
export function totalLag({ readers, snapshot }: TopicFacts): number | undefined {
  const isKnown = valueIfMeasured(snapshot.groups)?.whole.measured && readers.every(({ lag }) => lag !== undefined);
  return isKnown ? sumOf(readers, ({ lag }) => lag ?? 0) : undefined;
}

export function groupCheck(facts: TopicFacts): Check {
  const lag = checkOf('lag');
  const named = (readers: Reader[]): string =>
    `${readers.length === 1 ? 'Group' : 'Groups'} ${someOf(readers.map(({ groupId }) => groupId))} ${readers.length === 1 ? 'has' : 'have'}`;

  const subscribed = facts.readers.filter((reader) => reader.subscribed);
  if (subscribed.length > 0) return lag('hold', `${named(subscribed)} live members subscribed to it.`);
  if (!facts.criteria.checkLag) return lag('unchecked', 'The lag check is turned off.');
  const behind = facts.readers.filter((reader) => reader.lag);
  if (behind.length > 0)
    return lag(
      'hold',
      `${named(behind)} ${plural(
        sumOf(behind, (reader) => reader.lag ?? 0),
        'record',
      )} of it still to read.`,
    );
  if (totalLag(facts) === undefined) return lag('missing', 'Consumer lag unchecked.');
  if (facts.readers.length === 0) return lag('clear', 'No group reads it.');
  // To be caught up, it must have committed since that write. A small nightly job looks like this.
  return facts.usage?.receivedBytes
    ? lag('hold', `${named(facts.readers)} read what was written to it in the window.`)
    : lag('clear', `${named(facts.readers)} no members on it, and no lag.`);
}

export function subscriberCheck({ unplacedGroups }: TopicFacts): Check | undefined {
  if (unplacedGroups.length === 0) return undefined;
  return checkOf('subscribers')(
    'unchecked',
    `The live members of ${someOf(unplacedGroups)} have committed nothing, and what they subscribe to cannot be seen.`,
  );
}

export function ageCheck({ seen, usage, windowStart, snapshot }: TopicFacts): Check | undefined {
  const age = checkOf('age');
  const firstSeen = [seen?.created && dayOf(seen.created.by), usage?.appearedOn].find(
    (day) => day && day >= dayOf(windowStart),
  );
  if (firstSeen) return age('hold', `Too new to judge: first seen on ${firstSeen}.`);
  const isKnownOld = usage || (seen?.end?.stillSince ?? snapshot.takenAt) <= windowStart;
  return isKnownOld ? undefined : age('unchecked', 'No metrics or earlier scan show its age.');
}

export function lockCheck({ snapshot, topic, windowStart }: TopicFacts): Check | undefined {
  const lockedUntil = snapshot.lockedUntil.get(topic.name);
  if (lockedUntil === undefined || lockedUntil < windowStart) return undefined;
  return checkOf('lock')(
    'missing',
    'Topicwise denied access to it during the window, and locked days do not count as silence.',
  );
}

export function dependencyChecks(dependants: Dependant[], gaps: Gap[]): Check[] {
  // Groups are judged by `groupCheck`, which knows their lag.
  const holders = dependants.filter(({ role, kind }) => role === 'holder' && kind !== 'group');
  const details = holders.slice(0, MOST_HOLDERS_NAMED).map(({ detail }) => detail);
  if (holders.length > details.length)
    details.push(`${plural(holders.length - details.length, 'other thing')} can be seen with \`topicwise explain\`.`);
  return [
    ...(holders.length > 0 ? [checkOf('dependants')('hold', details.join(' '))] : []),
    ...gaps.map(({ subject, required }) =>
      checkOf(subject)(required ? 'missing' : 'unchecked', `Could not see whether it is needed by ${subject}.`),
    ),
  ];
}
