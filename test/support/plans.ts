import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

type Values = Record<string, unknown> | null;

/** One entry of a plan, for a topic of Mongey's provider. */
export function planned(actions: string, before: Values, after: Values, more: object = {}) {
  const label = String((before ?? after)?.name).replace(/\W/g, '_');
  const change = { actions: actions.split(','), before, after, ...more };
  return { address: `kafka_topic.${label}`, mode: 'managed', type: 'kafka_topic', change };
}

export const destroy = (name: string) => planned('delete', { name, partitions: 2 }, null);

export const configure = (name: string, config: object, was: object = {}) =>
  planned('update', { name, partitions: 2, config: was }, { name, partitions: 2, config });

export function writePlan(folder: string, changes: object[], more: object = {}): string {
  const file = join(folder, 'plan.json');
  writeFileSync(file, JSON.stringify({ format_version: '1.2', resource_changes: changes, errored: false, ...more }));
  return file;
}
