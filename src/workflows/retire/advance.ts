import type { PlanContext } from '../../apply/engine.ts';
import { ACCESS_DELAY_MS, EVERYONE } from '../../model/access.ts';
import { attempt, type Evidence, measured } from '../../model/evidence.ts';
import { type Check, checkOf } from '../../model/finding.ts';
import type { JournalStep } from '../../model/journal.ts';
import { inPhase, type Plan, type PlanItem, refused, unchanged } from '../../model/plan.ts';
import { CAME_BACK, isUnderWay, nextStepOf, type Retirement } from '../../model/retirement.ts';
import { DAY_MS, isoTime } from '../../model/time.ts';
import { hasNotice } from '../../retire/notice.ts';
import { aclDeletions, type TopicAcls } from '../../retire/topic-access.ts';
import { detailsOf, type TopicApproval, waiverOf } from '../../retire/topic-recheck.ts';
import { isMissing, reviewTopics, type TopicReview } from '../changes/review-topics.ts';
import { type Cancellation, planCancellations } from './cancellation.ts';
import { aclsIfAny, type Due, planLocks } from './lock.ts';
import { planRemovals, type Removal } from './removal.ts';
import { failedConnectorsOn, type Posting, readPostings } from './signs.ts';
import { retirementsAt, stepsSentFor, stepsToReach } from './stages.ts';

/** How long after its deletion a topic is watched for coming back. */
const WATCH_MS = 45 * DAY_MS;

/** The retirements of one cluster, sorted by what they need now. */
interface Agenda {
  cancellations: Cancellation[];
  locks: Due[];
  removals: Removal[];
  others: PlanItem[];
}

interface Signs {
  postings: Map<string, Evidence<Posting | undefined>>;
  failedConnectors: Map<string, Check[]>;
  acls: TopicAcls | undefined;
  sent: Map<string, JournalStep[]>;
}

export function needsAttention(retirement: Retirement, now: number): boolean {
  return isUnderWay(retirement) || (retirement.stage === 'deleted' && now < (retirement.endedAt ?? 0) + WATCH_MS);
}

/** Looks at every retirement for a sign of life, and moves those that are due on by one stage. */
export async function planAdvance(context: PlanContext): Promise<Plan> {
  const retirements = (await retirementsAt(context)).filter((one) => needsAttention(one, context.run.now()));
  const { reviews, notes } = await reviewTopics(context, retirements.map(approvalOf));
  const waiting = retirements.filter(({ stage }) => stage === 'notice' || stage === 'locked');
  const [postings, failedConnectors, acls] = await Promise.all([
    readPostings(
      context,
      waiting.filter(({ tagged }) => tagged).map(({ topic }) => topic),
    ),
    failedConnectorsOn(
      context,
      retirements.map(({ topic }) => topic),
    ),
    retirements.some((one) => isUnderWay(one) && one.lockedAt !== undefined) ? aclsIfAny(context) : undefined,
  ]);
  const signs = { postings, failedConnectors, acls, sent: stepsSentFor(context, retirements) };
  const agenda: Agenda = { cancellations: [], locks: [], removals: [], others: [] };
  for (const [index, review] of reviews.entries()) {
    const retirement = retirements[index];
    if (retirement) schedule(context, agenda, retirement, review, signs);
  }
  const items = [
    await unlessFailing(agenda.cancellations, (some) => planCancellations(context, some)),
    await unlessFailing(agenda.locks, (some) => planLocks(context, some)),
    await unlessFailing(agenda.removals, (some) => planRemovals(context, some)),
    agenda.others,
  ];
  return { items: items.flat(), notes };
}

/** A source that only a deletion needs must not hold up an unlock. */
async function unlessFailing<T extends { retirement: Retirement }>(
  some: T[],
  plan: (some: T[]) => Promise<PlanItem[]>,
): Promise<PlanItem[]> {
  const items = await attempt(async () => (some.length === 0 ? [] : plan(some)));
  return items.measured
    ? items.value
    : some.map(({ retirement }) => refused(retirement.topic, `${items.detail} ${items.nextStep}`));
}

function approvalOf({ topic, startedAt, topicId, endOffsets, receivedBytes }: Retirement): TopicApproval {
  return { name: topic, listedAt: startedAt, topicId, endOffsets, receivedBytes, wasUnused: true };
}

function schedule(
  context: PlanContext,
  agenda: Agenda,
  retirement: Retirement,
  review: TopicReview,
  signs: Signs,
): void {
  const { topic, stage } = retirement;
  const isGone = stage === 'deleted' || (stage === 'deleting' && wasDeleted(review, signs.sent.get(topic) ?? []));
  if (stage === 'cancelling') {
    agenda.cancellations.push({ retirement, reason: retirement.reason ?? '' });
  } else if (isGone && (review.state === 'present' || review.state === 'barred')) {
    agenda.others.push(recreation(context, retirement, signs));
  } else if (isGone) {
    if (stage === 'deleting') agenda.removals.push({ retirement, review: undefined });
  } else if (review.state === 'present') {
    schedulePresent(context, agenda, { retirement, review }, signs);
  } else if (review.state === 'unseen') {
    agenda.others.push(refused(topic, detailsOf(review.objections).join(' ')));
  } else {
    agenda.cancellations.push({
      retirement,
      reason: review.state === 'absent' ? 'Somebody else has deleted it.' : review.reason,
    });
  }
}

/** Once our own grants are revoked, only the journal can tell. */
function wasDeleted({ state }: TopicReview, sent: JournalStep[]): boolean {
  return state === 'absent' || sent.some(({ step, outcome }) => step.action === 'delete-topic' && outcome === 'done');
}

function schedulePresent(context: PlanContext, agenda: Agenda, { retirement, review }: Due, signs: Signs): void {
  const now = context.run.now();
  const all = [...review.objections, ...signsOf(retirement, signs, now)];
  const objections = all.filter((check) => !retirement.waivers.includes(waiverOf(check)));
  // A threshold of 0 is a setting that judges nothing silent, and no sign of life.
  const life = objections.filter((check) => !isMissing(check) && check.name !== 'threshold');
  const { step, dueAt } = nextStepOf(retirement) ?? { step: 'delete', dueAt: 0 };
  if (life.length > 0) {
    agenda.cancellations.push({ retirement, reason: detailsOf(life).join(' ') });
  } else if (now >= dueAt) {
    agenda[step === 'lock' ? 'locks' : 'removals'].push({ retirement, review: { ...review, objections } });
  } else if (objections.length > 0) {
    agenda.others.push(refused(review.name, detailsOf(objections).join(' ')));
  } else {
    agenda.others.push(unchanged(review.name, `Still silent. Next: ${step}, from ${isoTime(dueAt)}.`));
  }
}

/** What a lock leaves to be seen, since clients that are denied move no bytes. */
function signsOf(retirement: Retirement, { postings, failedConnectors, acls }: Signs, now: number): Check[] {
  const { topic, stage, tagged } = retirement;
  return [
    ...(failedConnectors.get(topic) ?? []),
    ...lockChecks(retirement, acls, now),
    // By the stage of deleting, we may have taken the tag off ourselves.
    ...(tagged && stage !== 'deleting' ? tagChecks(postings.get(topic) ?? measured(undefined)) : []),
  ];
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

/** The new topic is somebody else's, so what is left of our lock must not stand on it. */
function recreation(context: PlanContext, retirement: Retirement, { acls, sent }: Signs): PlanItem {
  const { topic: name, endedAt = context.run.now() } = retirement;
  const ours = (sent.get(name) ?? []).flatMap(({ step }) =>
    step.action === 'create-acl' && acls?.has(step.acl) ? step.acl : [],
  );
  const steps = [
    ...inPhase(0, retirement.stage === 'deleting' ? aclDeletions(ours) : []),
    ...stepsToReach(context, { ...retirement, stage: 'recreated', reason: CAME_BACK, endedAt }),
  ];
  return { name, steps, notes: [CAME_BACK] };
}
