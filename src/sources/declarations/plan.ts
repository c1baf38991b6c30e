import { UsageError } from '../../model/errors.ts';
import { CLUSTER_TYPES, isUnreadTopicType, TOPIC_RESOURCES, type TopicResource } from '../../model/terraform.ts';
import {
  type RetentionKey,
  retentionConfigsOf,
  type TopicChange,
  type TopicChanges,
  type TopicShape,
} from '../../model/topic-change.ts';
import { readUserText } from '../../settings/user-file.ts';
import { parseJsonOrNothing } from '../json.ts';
import { appliedTopicOf, type Fields, fieldsOf, listOf } from './shown-state.ts';

const ACTIONS = new Map<string, TopicChange['action']>([
  ['create', 'create'],
  ['update', 'update'],
  ['delete', 'destroy'],
  ['delete,create', 'replace'],
  ['create,delete', 'replace'],
  ['forget', 'forget'],
]);

/** The topic changes in what `terraform show -json` prints. A plan holds secrets, so no message quotes any of it. */
export function readPlan(file: string): TopicChanges {
  const refusal = (problem: string): UsageError =>
    new UsageError(
      `${file} ${problem}.`,
      'Write it with `terraform plan -out=tfplan` and `terraform show -json tfplan`.',
    );
  const plan = fieldsOf(parseJsonOrNothing(readUserText(file, 'the plan')));
  if (typeof plan.format_version !== 'string') throw refusal('is not the whole JSON of a shown plan');
  if (!plan.format_version.startsWith('1.')) throw refusal('has a format other than 1.x, the only one that is known');
  if (!['planned_values', 'resource_changes', 'errored'].some((key) => key in plan))
    throw refusal('is a state, and not a plan');
  const entries = listOf(plan.resource_changes);
  const isWhole = ({ type, address }: Fields): boolean => typeof type === 'string' && typeof address === 'string';
  if (!Array.isArray(plan.resource_changes ?? []) || !entries.every(isWhole))
    throw refusal('has a damaged list of changes');

  const managed = entries.filter((entry) => entry.mode !== 'data' && actionsOf(entry).join() !== 'no-op');
  const deferred = listOf(plan.deferred_changes).map((one) => fieldsOf(one.resource_change));
  const details = [
    plan.errored ? 'Planning failed, so the plan may lack changes. Mend the error and plan again.' : [],
    deferred.some(({ type }) => TOPIC_RESOURCES.has(String(type))) ? 'The plan defers changes to topics.' : [],
    managed.flatMap(unreadChangeOf),
  ];
  return { changes: managed.flatMap(changeOf), blindspots: details.flat().map((detail) => ({ detail })) };
}

function actionsOf({ change }: Fields): unknown[] {
  const { actions } = fieldsOf(change);
  return Array.isArray(actions) && actions.every((action) => typeof action === 'string') ? actions : [];
}

function unreadChangeOf(entry: Fields): string[] {
  const type = String(entry.type);
  if (CLUSTER_TYPES.test(type) && actionsOf(entry).includes('delete'))
    return [`${entry.address} is destroyed with every topic on it. Only topics that the plan names are checked.`];
  const isOther = isUnreadTopicType(type, () => JSON.stringify(entry.change ?? {}));
  return isOther ? [`${entry.address} changes, and its type of topic cannot be read.`] : [];
}

function changeOf(entry: Fields): TopicChange[] {
  const [type, address, change] = [String(entry.type), String(entry.address), fieldsOf(entry.change)];
  const resource = TOPIC_RESOURCES.get(type);
  if (!resource) return [];
  const action = ACTIONS.get(actionsOf(entry).join()) ?? 'unknown';
  const shapeOf = (values: unknown, ...masks: unknown[]): TopicShape => {
    const { topic, partitions, configs = {} } = appliedTopicOf(type, address, values) ?? {};
    const hides = (...path: (string | number)[]): boolean => masks.some((mask) => isMarked(mask, path));
    return {
      topic: hides(resource.name) ? undefined : topic,
      partitions: hides(resource.partitions) ? null : partitions,
      configs: retentionConfigsOf(configs, (key) => hides(...pathOf(resource, key))),
    };
  };
  const { id } = listOf(fieldsOf(change.before ?? change.after).kafka_cluster)[0] ?? {};
  return [
    {
      action,
      address,
      ...(action !== 'create' && { before: shapeOf(change.before, change.before_sensitive) }),
      ...(action !== 'destroy' &&
        action !== 'forget' && { after: shapeOf(change.after, change.after_unknown, change.after_sensitive) }),
      ...(action === 'unknown' && { cause: "The plan's actions for it are not recognised." }),
      ...(typeof id === 'string' && /^lkc-\w+$/.test(id) && { clusterId: id }),
    },
  ];
}

function pathOf({ configs, configsAreBlock }: TopicResource, key: RetentionKey): (string | number)[] {
  return configsAreBlock ? [configs, 0, key.replaceAll('.', '_')] : [configs, key];
}

/** A plan marks what is unknown or sensitive with `true`, at the value or anywhere above it. */
function isMarked(mask: unknown, [step, ...rest]: (string | number)[]): boolean {
  if (typeof mask !== 'object' || mask === null || step === undefined) return mask === true;
  return isMarked((mask as Fields)[step], rest);
}
