import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy, unique } from '../model/collections.ts';
import { blockAddressOf } from '../model/terraform.ts';
import type { Blindspot, TopicChange, TopicChanges } from '../model/topic-change.ts';
import type { Declared, Move, Version } from './check-version.ts';

/** The others refuse fewer partitions, and leave the topic as it is. */
const REPLACED_FOR_FEWER_PARTITIONS = ['kafka_topic', 'confluent_kafka_topic', 'redpanda_topic'];
const REFUSED_FEWER_PARTITIONS = ['aiven_kafka_topic', 'aws_msk_topic', 'Strimzi'];

/** What the controllers would do on the way from one version of the files to the other. */
export function changesBetween(old: Version, now: Version): TopicChanges {
  const touched = new Map<string, boolean>();
  /** What is computed can change with any file of its root. */
  const inputsChanged = ({ declaration: { root, controller } }: Declared): boolean => {
    const key = controller === 'Terraform' ? root : `${root}/`;
    if (!touched.has(key)) touched.set(key, old.inputs.get(key)?.() !== now.inputs.get(key)?.());
    return touched.get(key) === true;
  };
  const moves = groupBy(now.moves, ({ root }) => root);
  const waiting = groupBy(now.declared, (one) => keyOf(one, one.declaration.address));
  const changes: TopicChange[] = [];
  const unmatched: Declared[] = [];
  const take = (was: Declared, fits: (one: Declared) => boolean): boolean => {
    const { root, address } = was.declaration;
    const moved = addressAfter(address, moves.get(root) ?? []);
    // Terraform moves by itself between a single resource and the first of a count.
    for (const one of [moved, `${moved}[0]`, moved.replace(/\[0\]$/, '')]) {
      const candidates = waiting.get(keyOf(was, one)) ?? [];
      const at = candidates.findIndex(fits);
      const [is] = at < 0 ? [] : candidates.splice(at, 1);
      if (is) changes.push(...changeOf(was, is, inputsChanged));
      if (is) return true;
    }
    return false;
  };
  // Overlays declare one resource several times, so those that stayed in their file are paired first.
  for (const was of old.declared)
    if (!take(was, (is) => is.declaration.file === was.declaration.file)) unmatched.push(was);
  for (const was of unmatched) if (!take(was, () => true)) changes.push(removalOf(was, now, moves));

  const created = [...waiting.values()].flat();
  const createdNames = new Set(created.flatMap(({ shape }) => shape.topic ?? []));
  const cause = 'Its resource has a new name or place, which destroys the topic and makes it anew.';
  return {
    changes: [
      ...changes.map((one) =>
        one.action === 'destroy' && createdNames.has(one.before?.topic ?? '') ? { ...one, cause } : one,
      ),
      ...created.map((one): TopicChange => ({ action: 'create', ...placeOf(one), after: one.shape })),
    ],
    blindspots: [
      ...now.unread,
      ...old.unread.map((one) => ({ file: one.file, detail: `At the base revision: ${one.detail}` })),
      ...changedRemoteCalls(old, now),
      ...[...old.clusters].flatMap(([key, removal]) => (now.clusters.has(key) ? [] : removal)),
      ...changedKustomizations(old, now),
    ],
  };
}

/** Kubernetes knows a resource by its name wherever its file is, and Terraform by its address within one root. */
function keyOf({ declaration: { controller, root } }: Declared, address: string): string {
  return `${controller === 'Terraform' ? root : controller} ${address}`;
}

function isWithin(address: string, prefix: string): boolean {
  return address.startsWith(prefix) && /^($|[.[])/.test(address.slice(prefix.length));
}

function addressAfter(address: string, moves: Move[]): string {
  const move = moves.find(({ from, to }) => to !== undefined && isWithin(address, from));
  if (!move) return address;
  const rest = moves.filter((one) => one !== move);
  return addressAfter(move.to + address.slice(move.from.length), rest);
}

function placeOf({ declaration }: Declared): Omit<TopicChange, 'action'> {
  const { address, file, line, assumed } = declaration;
  return { address, file, line, ...(assumed === 'name' && { nameIsAssumed: true }) };
}

function removalOf(was: Declared, now: Version, moves: Map<string, Move[]>): TopicChange {
  const { root, address } = was.declaration;
  const isKept =
    (was.type === 'Strimzi' &&
      now.unmanaged.has(address) &&
      !now.declared.some((one) => one.declaration.address === address)) ||
    moves
      .get(root)
      ?.some(({ from, to }) => to === undefined && isWithin(blockAddressOf(address), blockAddressOf(from)));
  return { action: isKept ? 'forget' : 'destroy', ...placeOf(was), before: was.shape };
}

function changeOf(was: Declared, is: Declared, inputsChanged: (one: Declared) => boolean): TopicChange[] {
  const [before, after] = [was.shape, is.shape];
  const as = (action: TopicChange['action'], cause?: string): TopicChange[] => [
    { action, ...placeOf(is), before, after, ...(cause && { cause }) },
  ];
  const isTerraform = is.declaration.controller === 'Terraform';
  if (before.topic === undefined || after.topic === undefined)
    return inputsChanged(is) ? as('unknown', 'Its name is computed from files that have changed. Check a plan.') : [];
  if (is.isConditional && inputsChanged(is))
    return as(
      'unknown',
      `A ${isTerraform ? 'condition' : 'template'} decides whether it is made, from files that have changed.`,
    );
  if (before.topic !== after.topic) {
    return isTerraform
      ? as('replace', 'A new name replaces the topic.')
      : as('unknown', 'The operator does not rename a topic, and the resource would no longer match it.');
  }
  const replacing = Object.keys(is.replacing).find((name) => is.replacing[name] !== was.replacing[name]);
  if (replacing && was.type === is.type) return as('replace', `Another ${replacing} replaces the topic.`);
  if (before.partitions && after.partitions && after.partitions < before.partitions) {
    if (REPLACED_FOR_FEWER_PARTITIONS.includes(is.type)) return as('replace', 'Fewer partitions replace the topic.');
    return REFUSED_FEWER_PARTITIONS.includes(is.type)
      ? as('update', 'Fewer partitions will be refused, and the topic keeps those that it has.')
      : as('unknown', 'It asks for fewer partitions.');
  }
  const hasComputedCount = !before.partitions || !after.partitions;
  if (hasComputedCount && REPLACED_FOR_FEWER_PARTITIONS.includes(is.type) && inputsChanged(is))
    return as(
      'unknown',
      'Its partitions are computed from files that have changed, and fewer would replace it. Check a plan.',
    );
  const mayDiffer = Object.values(after.configs).includes(null) && inputsChanged(is);
  const isSame =
    before.partitions === after.partitions && isDeepStrictEqual(was.declaration.configs, is.declaration.configs);
  return isSame && !mayDiffer ? [] : as('update');
}

function changedRemoteCalls(old: Version, now: Version): Blindspot[] {
  return unique([...old.remoteCalls.keys(), ...now.remoteCalls.keys()]).flatMap((key) => {
    const [was, is] = [old.remoteCalls.get(key), now.remoteCalls.get(key)];
    const { address, file, line } = is ?? was ?? {};
    const root = key.slice(0, -`${address}`.length - 1);
    const mayDiffer =
      /(var|local|each|module)\.|file(set)?\(/.test(is?.text ?? '') &&
      old.inputs.get(root)?.() !== now.inputs.get(root)?.();
    if (was?.text === is?.text && !mayDiffer) return [];
    return {
      file,
      line,
      detail: `${address} may make topics that cannot be read here, and what it is given may have changed. Check a plan.`,
    };
  });
}

/** Listing a new file, or no longer listing one that is gone, does no more than the files themselves show. */
function changedKustomizations(old: Version, now: Version): Blindspot[] {
  return [...old.kustomizations].flatMap(([file, oldLines]) => {
    const [was, is] = [new Set(oldLines), new Set(now.kustomizations.get(file))];
    const isPlain = (line: string, without: Version): boolean => {
      const listed = /^- +["']?([^\s"':]+\.ya?ml)/.exec(line)?.[1];
      return /^(#|$)/.test(line) || (listed !== undefined && !without.yamlFiles.has(join(dirname(file), listed)));
    };
    const isExplained =
      [...was].every((line) => is.has(line) || isPlain(line, now)) &&
      [...is].every((line) => was.has(line) || isPlain(line, old));
    return isExplained ? [] : { file, detail: 'What this change to a kustomization does to topics cannot be told.' };
  });
}
