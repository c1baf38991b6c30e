import type { Confirm, PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import type { Approval } from '../../model/approval.ts';
import { measured, valueIfMeasured } from '../../model/evidence.ts';
import { type ChangeReport, type Plan, type PlanItem, refused, unchanged, unlessObjected } from '../../model/plan.ts';
import { isUnderWay, type Retirement } from '../../model/retirement.ts';
import { dayOf } from '../../model/time.ts';
import { deletionDayOf } from '../../retire/announcements.ts';
import { attributesOf, stepsToPost } from '../../retire/notice.ts';
import { detailsOf, SINCE_APPROVAL, topicApprovalOf, waiverOf } from '../../retire/topic-recheck.ts';
import type { Run } from '../../run/run.ts';
import { contactSettings, forceSettings, waitingSettings, webhookSettings } from '../../settings/changes.ts';
import { changeTopics } from '../changes/change-chosen.ts';
import { backupFolderOf, NO_BACKUP } from '../changes/delete-topics.ts';
import { type PresentTopic, reviewTopics } from '../changes/review-topics.ts';
import { catalogNotes } from '../changes/tag.ts';
import { priceFindings } from '../cost/index.ts';
import { failedConnectorsOn, type Posting, readPostings } from './signs.ts';
import { retirementsAt, stepsToReach } from './stages.ts';

const NO_WEBHOOK = 'No webhook is set (RETIRE_WEBHOOK_URL), so tell the owners yourself.';
const NEXT = 'Nothing more happens until `topicwise retire run --yes` runs. Run it daily, from cron.';

/** `retire start`: gives notice, and starts the clock. */
export function startRetirement(run: Run, confirm?: Confirm): Promise<ChangeReport> {
  return changeTopics(run, { command: 'retire start', plan: planNotice }, confirm);
}

async function planNotice(context: PlanContext, approvals: Approval[]): Promise<Plan> {
  const { run } = context;
  const { force } = run.settings.read(forceSettings);
  const underWay = new Set((await retirementsAt(context)).filter(isUnderWay).map(({ topic }) => topic));
  const backupFolder = await backupFolderOf(context);
  const { reviews, notes } = await reviewTopics(context, approvals.map(topicApprovalOf));
  const present = reviews.filter(
    (review): review is PresentTopic => review.state === 'present' && !underWay.has(review.name),
  );
  const names = present.map(({ name }) => name);
  const [postings, failures, priced] = await Promise.all([
    readPostings(context, names),
    failedConnectorsOn(context, names),
    priceFindings(
      run,
      present.map(({ finding }) => finding),
    ),
  ]);
  const findings = new Map(priced.map((finding) => [finding.name, finding]));

  const items = reviews.map((review, index): PlanItem => {
    const { name } = review;
    if (underWay.has(name)) return unchanged(name, 'It is being retired already.');
    if (review.state === 'barred') return refused(name, review.reason);
    if (review.state === 'absent') return unchanged(name, 'It does not exist.');
    if (review.state === 'unseen') return refused(name, detailsOf(review.objections).join(' '));
    const posting = postings.get(name) ?? measured(undefined);
    if (!posting.measured) return refused(name, `${posting.detail} ${posting.nextStep}`);
    const objections = [...review.objections, ...(failures.get(name) ?? [])];
    const checked = { ...review, objections, finding: findings.get(name) ?? review.finding };
    const retirement = {
      ...retirementOf(context, checked, approvals[index]),
      backupFolder,
      tagged: posting.value !== undefined,
    };
    return unlessObjected(noticeOf(context, retirement, posting.value), detailsOf(objections), force);
  });
  if (items.every(({ steps }) => steps.length === 0)) return { items, notes };
  const usesCatalog = [...postings.values()].some(valueIfMeasured);
  return {
    items,
    notes: [
      ...notes,
      ...(usesCatalog ? await catalogNotes(context, 'kafka_topic') : []),
      ...(clusterOf(context).settings.read(webhookSettings).url === undefined ? [NO_WEBHOOK] : []),
      ...(backupFolder === undefined ? [NO_BACKUP] : []),
      NEXT,
    ],
  };
}

function retirementOf(
  context: PlanContext,
  review: PresentTopic,
  approval: Approval | undefined,
): Omit<Retirement, 'backupFolder' | 'tagged'> {
  const { id, name: clusterName, settings } = clusterOf(context);
  const { finding, objections } = review;
  const { owner = approval?.cells.get('owner') ?? finding.owner, contact } = settings.read(contactSettings);
  return {
    clusterId: id,
    clusterName,
    topic: review.name,
    stage: 'notice',
    owner,
    contact,
    firstRunId: context.resumed?.id ?? (context.journal.at(-1)?.id ?? 0) + 1,
    startedAt: context.run.startedAt,
    ...settings.read(waitingSettings),
    lockedAt: undefined,
    endedAt: undefined,
    reason: undefined,
    topicId: finding.topicId,
    endOffsets: finding.endOffsets,
    receivedBytes: finding.receivedBytes,
    waivers: objections.filter(({ name }) => name !== SINCE_APPROVAL).map(waiverOf),
    expectedMonthlySaving: finding.cost?.avoidableMonthly,
  };
}

function noticeOf(context: PlanContext, retirement: Retirement, posting: Posting | undefined): PlanItem {
  const { topic, owner, contact, startedAt, noticeMs } = retirement;
  const decommissionDate = deletionDayOf(retirement);
  const attributes = attributesOf({ decommissionDate, teamOwner: owner, contactEmail: contact });
  const tagging = posting
    ? stepsToPost(posting.entity, posting.carried, posting.hasMetadata ? attributes : undefined)
    : [];
  const schedule = `It will be locked from ${dayOf(startedAt + noticeMs)} and deleted from ${decommissionDate}.`;
  return {
    name: topic,
    steps: [...tagging, ...stepsToReach(context, retirement)],
    notes: [posting ? schedule : `${schedule} No catalog that this key can reach has it, so it gets no tag.`],
  };
}
