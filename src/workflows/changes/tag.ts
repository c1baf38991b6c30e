import { type ChangeRequest, carryOut, type PlanContext } from '../../apply/engine.ts';
import { clusterOf, registryAt } from '../../apply/target.ts';
import {
  collectCatalogOffer,
  collectRegistryId,
  mayBeTagged,
  readCarried,
  topicEntity,
  versionEntity,
} from '../../collect/catalog.ts';
import { registryOf } from '../../collect/schemas/registries.ts';
import { collectSchemas } from '../../collect/schemas/versions.ts';
import { type Approval, wholeNumberIn } from '../../model/approval.ts';
import type { Carried, CatalogEntity } from '../../model/change.ts';
import { TopicwiseError, UsageError } from '../../model/errors.ts';
import { demand, measured, valueIfMeasured } from '../../model/evidence.ts';
import { type ChangeReport, type Plan, type PlanItem, refused, unchanged } from '../../model/plan.ts';
import { versionName } from '../../model/schema.ts';
import { addDays, dayOf } from '../../model/time.ts';
import { describeAttributes } from '../../retire/change-text.ts';
import { attributesOf, NOTHING_CARRIED, stepsToPost, stepsToWithdraw } from '../../retire/notice.ts';
import { NOT_A_VERSION, parseVersionName } from '../../retire/schema-deletion.ts';
import { barOnName } from '../../retire/topic-recheck.ts';
import type { Run } from '../../run/run.ts';
import { contactSettings, tagSettings } from '../../settings/changes.ts';
import { changeTopics } from './change-chosen.ts';
import { selectSchemas } from './registry-target.ts';
import { namesOf } from './selection.ts';

const DEFAULT_NOTICE_DAYS = 30;

const NOT_IN_CATALOG =
  'The catalog does not know it. It can trail by minutes, and may not know a topic that has no schema.';

interface Taggable {
  name: string;
  entity: CatalogEntity;
  fields: Record<string, string | number | undefined>;
}

function kindOf(run: Run): ChangeRequest['kind'] {
  return run.settings.read(tagSettings).action === 'list' ? 'listing' : 'harmless';
}

/** `topics tag`. With `--action list`, each item's notes say what it carries, and nothing is changed. */
export function tagTopics(run: Run): Promise<ChangeReport> {
  const options = run.settings.read(tagSettings);
  return changeTopics(run, { command: 'topics tag', options, kind: kindOf(run), plan: planTopicTags });
}

async function planTopicTags(context: PlanContext, approvals: Approval[]): Promise<Plan> {
  const cluster = clusterOf(context);
  const registry = await registryOf(context.run, cluster);
  if (!registry.measured) throw new UsageError(registry.detail, registry.nextStep);
  const registryId = valueIfMeasured(await collectRegistryId(context.run, registry.value, 'kafka_topic'));
  const subjects = approvals.map(({ name }): Taggable | PlanItem => {
    const bar = barOnName(name);
    return bar === undefined
      ? { name, entity: topicEntity(registryId, cluster.id, name), fields: {} }
      : refused(name, bar);
  });
  return planTags(context, 'kafka_topic', subjects);
}

/** `schemas tag`. */
export async function tagSchemas(run: Run): Promise<ChangeReport> {
  const { target, list } = await selectSchemas(run);
  return carryOut({
    command: 'schemas tag',
    target,
    identity: [namesOf(list.chosen), run.settings.read(tagSettings)],
    notes: list.notes,
    kind: kindOf(run),
    plan: (context) => planSchemaTags(context, list.chosen),
  });
}

async function planSchemaTags(context: PlanContext, approvals: Approval[]): Promise<Plan> {
  const [run, registry] = [context.run, await registryAt(context)];
  const registryId = demand(await collectRegistryId(run, registry, 'sr_subject_version'));
  if (registryId === undefined) {
    throw new TopicwiseError(
      "The registry's id (lsrc-...) is not known.",
      'Set the Cloud API key and CONFLUENT_ENVIRONMENT_ID.',
    );
  }
  const lacksIds =
    run.settings.read(tagSettings).action === 'apply' && approvals.some(({ cells }) => !cells.has('schema_id'));
  const versions = lacksIds ? valueIfMeasured(await collectSchemas(run, registry)) : undefined;
  const ids = new Map(versions?.map((version) => [versionName(version), version.id]));
  const subjects = approvals.map((approval): Taggable | PlanItem => {
    const parsed = parseVersionName(approval.name);
    if (!parsed) return refused(approval.name, NOT_A_VERSION);
    const name = versionName(parsed);
    const schemaId = wholeNumberIn(approval, 'schema_id') ?? ids.get(name);
    const fields = { ...parsed, schemaId, candidateReason: approval.cells.get('candidate_reason') };
    return { name, entity: versionEntity(registryId, parsed.subject, parsed.version), fields };
  });
  return planTags(context, 'sr_subject_version', [...new Map(subjects.map((one) => [one.name, one])).values()]);
}

async function planTags(
  context: PlanContext,
  type: CatalogEntity['type'],
  subjects: (Taggable | PlanItem)[],
): Promise<Plan> {
  const [run, registry] = [context.run, await registryAt(context)];
  const { action, date = addDays(dayOf(run.now()), DEFAULT_NOTICE_DAYS) } = run.settings.read(tagSettings);
  const { owner, contact } = run.settings.read(contactSettings);
  const { hasMetadata } = await collectCatalogOffer(run, registry, type);
  const entities = subjects.flatMap((subject) => ('entity' in subject ? subject.entity : []));
  // A search can be stale, so it is trusted only to find what an earlier run has finished with.
  const needsReading =
    action === 'apply' && !context.resumed ? await mayBeTagged(run, registry, entities) : (): boolean => true;

  const items = subjects.map(async (subject): Promise<PlanItem> => {
    if (!('entity' in subject)) return subject;
    const { name, entity, fields } = subject;
    const carried = needsReading(entity) ? await readCarried(run, registry, entity) : measured(NOTHING_CARRIED);
    if (!carried.measured) return refused(name, `${carried.detail} ${carried.nextStep}`);
    if (!carried.value) return action === 'apply' ? refused(name, NOT_IN_CATALOG) : unchanged(name, NOT_IN_CATALOG);
    if (action === 'list') return unchanged(name, ...describeCarried(carried.value));
    const attributes = attributesOf({ decommissionDate: date, ...fields, teamOwner: owner, contactEmail: contact });
    const steps =
      action === 'apply'
        ? stepsToPost(entity, carried.value, hasMetadata ? attributes : undefined)
        : stepsToWithdraw(entity, carried.value);
    return {
      name,
      steps,
      notes: steps.length > 0 ? [] : [action === 'apply' ? 'It is tagged already.' : 'It is not tagged.'],
    };
  });
  return { items: await Promise.all(items), notes: action === 'apply' ? await catalogNotes(context, type) : [] };
}

export async function catalogNotes(context: PlanContext, type: CatalogEntity['type']): Promise<string[]> {
  const { hasMetadata, undefinedNames } = await collectCatalogOffer(context.run, await registryAt(context), type);
  return [
    ...undefinedNames.map((name) => `${name} is first defined in the catalog, and stays defined after an undo.`),
    ...(hasMetadata ? [] : ['This catalog offers no business metadata, so the date and owner are left out.']),
  ];
}

function describeCarried({ tags, metadata }: Carried): string[] {
  return [
    `Tags: ${tags.join(', ') || 'none'}`,
    ...[...metadata].map(([name, attributes]) => `${name}: ${describeAttributes(attributes)}`),
  ];
}
