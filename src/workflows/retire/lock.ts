import type { PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import { collectAcls } from '../../collect/access.ts';
import { kafkaConnection } from '../../collect/kafka.ts';
import { EVERYONE } from '../../model/access.ts';
import { inPhase, type PlanItem, refused, unlessObjected } from '../../model/plan.ts';
import type { Retirement } from '../../model/retirement.ts';
import type { TopicAcls } from '../../retire/topic-access.ts';
import { detailsOf } from '../../retire/topic-recheck.ts';
import { forceSettings } from '../../settings/changes.ts';
import { backupFolderOf, backupOf } from '../changes/delete-topics.ts';
import type { PresentTopic } from '../changes/review-topics.ts';
import { IAM_IGNORES_ACLS, topicAclsOf, usesIam } from '../changes/topic-access.ts';
import { stepsToReach } from './stages.ts';

const NO_AUTHORIZER =
  'It cannot be locked, because the brokers have no authorizer. With --force, it waits unlocked instead.';
const UNPROVEN = 'Without the Kafka protocol, nothing can show that the lock bites.';
const NOT_CHECKED = 'Whether the lock bites was not checked.';

/** A retirement, with its topic as it is now. The review's objections are those that cannot cancel it. */
export interface Due {
  retirement: Retirement;
  review: PresentTopic;
}

/** Undefined on a cluster that has no authorizer. */
export async function aclsIfAny(context: PlanContext): Promise<TopicAcls | undefined> {
  const acls = await collectAcls(context.run, clusterOf(context));
  return !acls.measured && acls.cause === 'not_configured' ? undefined : topicAclsOf(context);
}

/** A DENY for everyone binds us too, so the backup comes after writes are denied and before reads are. */
export async function planLocks(context: PlanContext, dues: Due[]): Promise<PlanItem[]> {
  const [run, cluster] = [context.run, clusterOf(context)];
  const { force } = run.settings.read(forceSettings);
  const [acls, kafka, folderOfRun] = await Promise.all([
    aclsIfAny(context),
    kafkaConnection(run, cluster),
    backupFolderOf(context),
  ]);

  return dues.map(({ retirement, review }): PlanItem => {
    const { name } = review;
    const { backupFolder = folderOfRun } = retirement;
    const backup = backupOf(review, backupFolder);
    if (backup && !kafka.measured)
      return refused(name, `Its records cannot be backed up. ${kafka.detail} ${kafka.nextStep}`);
    const own = acls?.ownGrants(name, backup ? ['READ'] : []);
    const steps = [
      ...inPhase(0, own?.changes ?? []),
      ...inPhase(1, acls?.denials(name, ['WRITE'], [EVERYONE]) ?? []),
      ...inPhase(2, backup ? [{ action: 'back-up-records', backup }] : []),
      ...inPhase(3, acls?.denials(name, ['READ'], [EVERYONE]) ?? []),
      ...inPhase(4, kafka.measured && !force ? [{ action: 'prove-lock', topic: name }] : []),
      ...stepsToReach(context, { ...retirement, stage: 'locked', lockedAt: run.now(), backupFolder }),
    ];
    const objections = [
      ...detailsOf(review.objections),
      ...(own?.objections ?? [NO_AUTHORIZER]),
      ...(usesIam(cluster) ? [`${IAM_IGNORES_ACLS} Take it out of their IAM policies, and add --force.`] : []),
      ...(force && acls && kafka.measured ? [NOT_CHECKED] : []),
    ];
    return unlessObjected(
      { name, steps, notes: [...(own?.notes ?? []), ...(kafka.measured ? [] : [UNPROVEN])] },
      objections,
      force,
    );
  });
}
