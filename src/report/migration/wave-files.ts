import { stringify } from 'yaml';
import { sumOf } from '../../model/collections.ts';
import { isoTime } from '../../model/time.ts';
import type { Wave, WavePlan } from '../../model/waves.ts';
import { formatBytes, formatCount, plural } from '../../text/format.ts';

/** `wave-07`: padded, so that files sort in the order of the cutovers. */
export function labelOf(wave: Wave, { waves }: WavePlan): string {
  return `wave-${String(wave.number).padStart(Math.max(2, String(waves.length).length), '0')}`;
}

/** It does not hold the time of the run, so the same input gives the same file. A figure that is not known is left out. */
export function wavesYaml(plan: WavePlan): string {
  const content = {
    generated_by: 'topicwise migrate waves',
    cluster_id: plan.clusterId,
    transactions_found_at: plan.transactionsFoundAt && isoTime(plan.transactionsFoundAt),
    limits: plan.limits,
    unresolved: plan.unresolved,
    waves: plan.waves.map((wave) => ({
      name: labelOf(wave, plan),
      topic_count: wave.topics.length,
      partitions: wave.partitions,
      bytes: wave.bytes,
      bytes_per_second: wave.bytesPerSecond,
      warnings: wave.warnings,
      unresolved: wave.unresolved,
      teams: wave.teams,
      transaction_groups: wave.transactionGroups,
      applications: wave.applications,
      consumer_groups: wave.consumerGroups,
      connectors: wave.connectors,
      subjects: wave.subjects,
      topics: wave.topics,
    })),
    do_not_migrate: plan.leftBehind,
  };
  // Quoted, since readers of YAML 1.1 would take a topic called `no` or `010` for something else.
  return stringify(content, {
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    lineWidth: 0,
    aliasDuplicateObjects: false,
  });
}

export function runbook(plan: WavePlan, withManifests: boolean): string {
  const { clusterId, waves, leftBehind, unresolved, transactionsFoundAt: foundAt } = plan;
  const topicCount = sumOf(waves, ({ topics }) => topics.length);
  const left = leftBehind.map(({ topic, kind, reason }) => `- ${code(topic)} (${kind}): ${prose(reason)}`);
  const blocks = [
    `# Cutover runbook${clusterId === undefined ? '' : ` for ${prose(clusterId)}`}`,
    `${plural(waves.length, 'wave')} for ${plural(topicCount, 'topic')}, the quietest first. Not to be migrated: ${plural(left.length, 'topic')}.`,
    ...(foundAt === undefined ? [] : [`The transaction groups were found at ${isoTime(foundAt)}.`]),
    ...(waves.length > 0 ? [overview(waves)] : []),
    ...checklist('## Settle first', unresolved),
    ...waves.flatMap((wave) => waveSection(wave, withManifests ? `kcp/${labelOf(wave, plan)}.yaml` : undefined)),
    ...(left.length > 0 ? ["## Don't migrate", left.join('\n')] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** Partitions, retained bytes and throughput, each blank where it is not known. */
export function figuresOf({ partitions, bytes, bytesPerSecond }: Wave): string[] {
  return [
    partitions === undefined ? '' : formatCount(partitions),
    bytes === undefined ? '' : formatBytes(bytes),
    bytesPerSecond === undefined ? '' : `${formatBytes(bytesPerSecond)}/s`,
  ];
}

function overview(waves: Wave[]): string {
  const rows = waves.map((wave) => [
    String(wave.number),
    formatCount(wave.topics.length),
    ...figuresOf(wave),
    prose(wave.teams.join(', ')),
    String(wave.warnings.length + wave.unresolved.length),
  ]);
  const headings = ['Wave', 'Topics', 'Partitions', 'Retained', 'Throughput', 'Teams', 'To settle'];
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function waveSection(wave: Wave, manifest: string | undefined): string[] {
  const each = (names: string[], step: string): string[] =>
    names.length > 0 ? [`${step}: ${names.map(code).join(', ')}.`] : [];
  const steps = [
    ...each(wave.teams, 'Agree on the time with the teams'),
    ...each(wave.subjects, "Check that the target's registry has the subjects"),
    'Check that every topic below is mirrored, and that its lag is near zero.',
    ...each(wave.connectors, 'Pause the connectors, and note their offsets'),
    ...each(wave.applications, 'Stop the applications'),
    ...each(wave.transactionGroups, 'Check that no transaction is open in the groups'),
    manifest === undefined
      ? 'Stop the other producers, wait for a mirror lag of zero, promote all of the topics, and point the producers at the target.'
      : `Cut the topics over with kcp, using ${code(manifest)}.`,
    ...each(wave.consumerGroups, 'Check that their offsets have reached the target, and move the consumer groups'),
    ...(wave.applications.length + wave.connectors.length > 0 ? ['Start what you stopped against the target.'] : []),
    'Check that nothing writes to or reads from these topics on the source.',
  ];
  return [
    `## Wave ${wave.number}`,
    ...checklist('### To settle', [...wave.warnings, ...wave.unresolved]),
    '### Steps',
    steps.map((step, index) => `${index + 1}. ${step}`).join('\n'),
    `### ${plural(wave.topics.length, 'topic')}`,
    wave.topics.map((topic) => `- ${code(topic)}`).join('\n'),
  ];
}

function checklist(title: string, sentences: string[]): string[] {
  return sentences.length === 0 ? [] : [title, sentences.map((sentence) => `- [ ] ${prose(sentence)}`).join('\n')];
}

/** Names come from the cluster, and must not become links, markup or new lines. */
function prose(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ').replace(/[\\`*_[\]<>|&~]/g, '\\$&');
}

function code(name: string): string {
  return /[`\p{Cc}]|^$/u.test(name) ? prose(name) : `\`${name}\``;
}
