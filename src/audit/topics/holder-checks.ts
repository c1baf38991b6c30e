import { groupBy, sumOf, unique } from '../../model/collections.ts';
import { type Evidence, type Gap, valueIfMeasured } from '../../model/evidence.ts';
import { type Check, checkOf } from '../../model/finding.ts';
import type { Dependant } from '../../model/graph.ts';
import type { TopicSnapshot } from '../../model/snapshot.ts';
import { dayOf } from '../../model/time.ts';
import { plural, someOf } from '../../text/format.ts';
import type { Reader, TopicFacts } from './facts.ts';

const MOST_HOLDERS_NAMED = 3;

const lag = checkOf('lag');

/** Undefined unless the lag of every group is known, or at least of those that the key sees, if it sees any. */
export function totalLag({ readers, snapshot }: TopicFacts): number | undefined {
  const listing = valueIfMeasured(snapshot.groups);
  const isListed = listing?.whole.measured || (listing?.mayHideGroups && listing.groups.length > 0);
  const isKnown = isListed && readers.every((reader) => reader.lag !== undefined);
  return isKnown ? sumOf(readers, (reader) => reader.lag ?? 0) : undefined;
}

/** Measured where the groups and their offsets are shown to be all that there are. */
export function wholeGroups({ groups }: TopicSnapshot): Evidence<true> {
  return groups.measured ? groups.value.whole : groups;
}

/** Lag is required, unless the user has turned that off or has given no way to read it. */
export function requiresLag({ snapshot, criteria }: Pick<TopicFacts, 'snapshot' | 'criteria'>): boolean {
  const whole = wholeGroups(snapshot);
  return criteria.checkLag && (whole.measured || whole.cause !== 'not_configured');
}

function named(readers: Reader[]): string {
  const names = someOf(readers.map(({ groupId }) => groupId));
  return readers.length === 1 ? `Group ${names} has` : `Groups ${names} have`;
}

export function groupCheck(facts: TopicFacts, writtenInCycle: boolean): Check {
  const { readers, seen, snapshot } = facts;
  const subscribed = readers.filter((reader) => reader.subscribed);
  if (subscribed.length > 0) return lag('hold', `${named(subscribed)} live members subscribed to it.`);
  const behind = readers.filter((reader) => reader.lag);
  if (behind.some(({ mayBeMarkers }) => !mayBeMarkers)) {
    const records = sumOf(behind, (reader) => reader.lag ?? 0);
    return lag('hold', `${named(behind)} ${plural(records, 'record')} of it still to read.`);
  }
  if (seen?.subscribedAt !== undefined && seen.subscribedAt >= facts.cycleStart)
    return lag('hold', `A group had live members subscribed to it on ${dayOf(seen.subscribedAt)}.`);
  // To be caught up, it must have committed since that write. A small nightly job looks like this.
  if (writtenInCycle && readers.some((reader) => reader.lag !== undefined))
    return lag('hold', `${named(readers)} read what was written to it.`);

  if (behind.length > 0)
    return lag(
      'missing',
      `${named(behind)} a record or a transaction marker to read: only the Kafka protocol can tell.`,
    );
  if (!wholeGroups(snapshot).measured || totalLag(facts) === undefined) {
    const mayHideGroups = valueIfMeasured(snapshot.groups)?.mayHideGroups;
    const detail = mayHideGroups ? 'REST may hide groups from this key.' : 'Consumer lag unchecked.';
    return lag(requiresLag(facts) ? 'missing' : 'unchecked', detail);
  }
  return lag('clear', readers.length === 0 ? 'No group reads it.' : `${named(readers)} no members on it, and no lag.`);
}

export function subscriberCheck({ unplacedGroups }: TopicFacts): Check | undefined {
  if (unplacedGroups.length === 0) return undefined;
  return checkOf('subscribers')(
    'unchecked',
    `The live members of ${someOf(unplacedGroups)} have committed nothing, and what they subscribe to cannot be seen.`,
  );
}

export function holderCheck(dependants: Dependant[]): Check | undefined {
  // Groups are judged by `groupCheck`, which knows their lag.
  const holders = dependants.filter(({ role, kind }) => role === 'holder' && kind !== 'group');
  if (holders.length === 0) return undefined;
  const details = holders.slice(0, MOST_HOLDERS_NAMED).map(({ detail }) => detail);
  if (holders.length > details.length)
    details.push(`${plural(holders.length - details.length, 'other thing')} can be seen with \`topicwise explain\`.`);
  return checkOf('dependants')('hold', details.join(' '));
}

/** The kinds of holder that were not looked at. They share a sentence, which a reason then gives once. */
export function unseenHolderChecks(gaps: Gap[]): Check[] {
  return [...groupBy(gaps, ({ required }) => required)].flatMap(([required, ofOneKind]) => {
    const subjects = unique(ofOneKind.map(({ subject }) => subject));
    const detail = `Could not see whether it is needed by ${subjects.join(', ')}.`;
    return subjects.map((subject) => checkOf(subject)(required ? 'missing' : 'unchecked', detail));
  });
}
