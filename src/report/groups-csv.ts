import { sumOf } from '../model/collections.ts';
import { isCandidate } from '../model/finding.ts';
import { isoTime } from '../model/time.ts';
import type { GroupFinding } from '../model/topic-finding.ts';
import { toCsv, verdictColumns } from './csv.ts';
import type { OutputFile } from './output-file.ts';

export const GROUP_FILES = {
  groups: 'consumer_groups.csv',
  lags: 'consumer_lag_by_group_topic.csv',
  health: 'idle_consumers.csv',
};

export function groupFiles(findings: GroupFinding[]): OutputFile[] {
  const lagRows = findings.flatMap((group) => group.topics.map((onTopic) => ({ group, ...onTopic })));
  const groups = toCsv(findings, {
    group_id: (group) => group.name,
    state: (group) => group.state,
    type: (group) => group.type,
    member_count: (group) => group.memberCount,
    topic_count: (group) => (group.totalLag === undefined ? undefined : group.topics.length),
    cluster_id: (group) => group.clusterId,
  });
  const lags = toCsv(lagRows, {
    group_id: (row) => row.group.name,
    topic_name: (row) => row.topic,
    partition_count: (row) => row.partitionCount,
    total_lag: (row) => row.lag,
    cluster_id: (row) => row.group.clusterId,
  });
  const health = toCsv(findings, {
    group_id: (group) => group.name,
    state: (group) => group.state,
    total_lag: (group) => group.totalLag,
    classification: (group) => group.classification,
    topics: (group) => group.topics.map(({ topic }) => topic).join(' '),
    topic_sent_bytes: (group) => group.topicSentBytes,
    delete_candidate: isCandidate,
    ...verdictColumns,
    owner: (group) => group.owner,
    scanned_at: (group) => isoTime(group.scannedAt),
    committed_offsets: (group) =>
      group.totalLag === undefined ? undefined : sumOf(group.topics, ({ committed }) => committed),
  });
  return [
    { name: GROUP_FILES.groups, content: groups },
    { name: GROUP_FILES.lags, content: lags },
    { name: GROUP_FILES.health, content: health },
  ];
}
