import type { PlanContext } from '../../apply/engine.ts';
import { EVERYONE } from '../../model/access.ts';
import { type Evidence, measured } from '../../model/evidence.ts';
import { type Check, checkOf } from '../../model/finding.ts';
import type { JournalStep } from '../../model/journal.ts';
import { inPhase, type Plan, type PlanItem, refused, unchanged } from '../../model/plan.ts';
import { CAME_BACK, isUnderWay, nextStepOf, type Retirement } from '../../model/retirement.ts';
import { DAY_MS, isoTime } from '../../model/time.ts';
import { hasNotice } from '../../retire/notice.ts';
import { aclDeletions, type TopicAcls } from '../../retire/topic-access.ts';
import { detailsOf, type TopicApproval, waiverOf } from '../../retire/topic-recheck.ts';
import { isMissing, type PresentTopic, RECREATED, reviewTopics, type TopicReview } from '../changes/review-topics.ts';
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
    await planCancellations(context, agenda.cancellations),
    await planLocks(context, agenda.locks),
    await planRemovals(context, agenda.removals),
    agenda.others,
  ];
  return { items: items.flat(), notes };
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
  const cancel = (reason: string): unknown => agenda.cancellations.push({ retirement, reason });
  const isBack = review.state === 'present' || (review.state === 'barred' && review.reason === RECREATED);
  if (stage === 'cancelling') cancel(retirement.reason ?? '');
  else if (stage === 'deleted') agenda.others.push(...(isBack ? [recreation(context, retirement, signs)] : []));
  else if (review.state === 'present') schedulePresent(context, agenda, { retirement, review }, signs);
  else if (review.state === 'unseen') agenda.others.push(refused(topic, detailsOf(review.objections).join(' ')));
  else if (stage !== 'deleting') cancel(review.state === 'absent' ? 'Somebody else has deleted it.' : review.reason);
  else if (isBack) agenda.others.push(recreation(context, retirement, signs));
  else agenda.removals.push({ retirement, review: undefined });
}

function schedulePresent(context: PlanContext, agenda: Agenda, due: Due, signs: Signs): void {
  const { retirement } = due;
  const checks = [...due.review.objections, ...signsOf(retirement, signs)].filter(
    (check) => !retirement.waivers.includes(waiverOf(check)),
  );
  // A threshold of 0 is a setting that judges nothing silent, and no sign of life.
  const life = checks.filter((check) => !isMissing(check) && check.name !== 'threshold');
  const review: PresentTopic = { ...due.review, objections: checks };
  const { step, dueAt } = nextStepOf(retirement) ?? { step: 'delete', dueAt: 0 };
  if (life.length > 0) agenda.cancellations.push({ retirement, reason: detailsOf(life).join(' ') });
  else if (context.run.now() >= dueAt) (step === 'lock' ? agenda.locks : agenda.removals).push({ retirement, review });
  else if (checks.length > 0) agenda.others.push(refused(retirement.topic, detailsOf(checks).join(' ')));
  else
    agenda.others.push(
      unchanged(
        retirement.topic,
        `Still silent. Its ${step === 'lock' ? 'lock' : 'deletion'} is due at ${isoTime(dueAt)}.`,
      ),
    );
}

/** What a lock leaves to be seen, since clients that are denied move no bytes. */
function signsOf({ topic, stage, tagged, lockedAt }: Retirement, { postings, failedConnectors, acls }: Signs): Check[] {
  const isUnlocked =
    lockedAt !== undefined && acls !== undefined && acls.denials(topic, ['READ', 'WRITE'], [EVERYONE]).length > 0;
  return [
    ...(failedConnectors.get(topic) ?? []),
    ...(isUnlocked ? [checkOf('unlocked')('use', 'Somebody has removed its lock.')] : []),
    // By the stage of deleting, we may have taken the tag off ourselves.
    ...(tagged && stage !== 'deleting' ? tagChecks(postings.get(topic) ?? measured(undefined)) : []),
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
