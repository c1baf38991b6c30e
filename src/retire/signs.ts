import { withoutOwnReads } from '../audit/topics/own-reads.ts';
import { ACCESS_DELAY_MS, EVERYONE } from '../model/access.ts';
import { addTo, sumOf } from '../model/collections.ts';
import type { Connector } from '../model/connector.ts';
import { connectorTopics } from '../model/connector-topics.ts';
import type { Evidence } from '../model/evidence.ts';
import { type Check, checkOf } from '../model/finding.ts';
import type { Posting } from '../model/posting.ts';
import type { Retirement, TopicReads } from '../model/retirement.ts';
import { type Day, dayOf } from '../model/time.ts';
import { TopicIndex } from '../model/topic-index.ts';
import { formatBytes } from '../text/format.ts';
import { hasNotice } from './notice.ts';
import type { TopicAcls } from './topic-access.ts';

export interface Traces {
  posting: Evidence<Posting | undefined>;
  acls: TopicAcls | undefined;
  reads: TopicReads | undefined;
  failedConnectors: Check[];
}

/** What an audit lets pass or cannot see. Clients that are denied move no bytes, so a lock leaves only such traces. */
export function signsOf(retirement: Retirement, traces: Traces, now: number): Check[] {
  // By the stage of deleting, we may have taken the tag off ourselves.
  const hasTag = retirement.tagged && retirement.stage !== 'deleting';
  return [
    ...readChecks(retirement, traces.reads),
    ...traces.failedConnectors,
    ...lockChecks(retirement, traces.acls, now),
    ...(hasTag ? tagChecks(traces.posting) : []),
  ];
}

/** By day, the bytes that others than Topicwise have read. */
export function readByOthers(topic: string, reads: TopicReads | undefined): Map<Day, number> {
  const othersOn = withoutOwnReads(reads?.own ?? []);
  return new Map([...(reads?.sentBytes ?? [])].map(([day, bytes]) => [day, Math.ceil(othersOn(topic, day, bytes))]));
}

function readChecks(retirement: Retirement, reads: TopicReads | undefined): Check[] {
  const { topic, startedAt, readBeforeNoticeBytes = 0 } = retirement;
  const firstDay = dayOf(startedAt);
  const days = [...readByOthers(topic, reads)].filter(([day]) => day >= firstDay);
  const bytes = sumOf(days, ([day, read]) => Math.max(0, read - (day === firstDay ? readBeforeNoticeBytes : 0)));
  return bytes > 0
    ? [checkOf('read since the notice')('use', `Somebody has read ${formatBytes(bytes)} of it since the notice.`)]
    : [];
}

function lockChecks({ topic, lockedAt }: Retirement, acls: TopicAcls | undefined, now: number): Check[] {
  if (lockedAt === undefined || !acls?.denials(topic, ['READ', 'WRITE'], [EVERYONE]).length) return [];
  const unlocked = checkOf('unlocked');
  const isTooSoon = now < lockedAt + ACCESS_DELAY_MS;
  return [
    isTooSoon ? unlocked('missing', 'Its lock is not listed yet.') : unlocked('use', 'Somebody has removed its lock.'),
  ];
}

function tagChecks(posting: Evidence<Posting | undefined>): Check[] {
  const tag = checkOf('tag');
  if (!posting.measured) return [tag('missing', `Its tag could not be read. ${posting.detail}`)];
  if (!posting.value)
    return [tag('missing', 'Its tag could not be read: check the settings and the key of the registry.')];
  return hasNotice(posting.value.entity, posting.value.carried) ? [] : [tag('use', 'Somebody has removed its tag.')];
}

/** By topic. A connector that is locked out moves no bytes and has no lag. All that shows is its failed task. */
export function failedConnectorsOn(topics: string[], connectors: Connector[]): Map<string, Check[]> {
  const index = new TopicIndex(topics);
  const checks = new Map<string, Check[]>();
  for (const connector of connectors.filter(({ state, taskStates }) => [state, ...taskStates].includes('FAILED'))) {
    const check = checkOf(`connector ${connector.name}`)(
      'use',
      `Connector ${connector.name}, which names it, has a failed task.`,
    );
    for (const topic of connectorTopics(connector, index).keys()) addTo(checks, topic, check);
  }
  return checks;
}
