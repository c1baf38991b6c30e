import type { Reason } from '../model/cost.ts';

export const EXPLANATIONS: Record<Reason, string> = {
  measured: 'Split by measured usage.',
  policy: 'Split evenly, as this line type always is.',
  no_usage: 'The source covered the day and showed no such usage.',
  partitions_unknown: 'No scan counted the partitions on that day.',
  one_partition_assumed: "The topic was not in that day's list of topics, so it counts as one partition.",
  size_snapshot: 'Split by the size on disk at the time of that scan.',
  no_traffic_source: 'No metrics source measures traffic, so partitions stand in for it.',
  excluded: 'The share of topics that match exclude_topic_patterns.',
  disabled: 'cost_mapping_overrides disables this line type.',
  skipped: 'There was no such usage, and missing_metrics_behavior is skip.',
  not_covered: 'No metrics are stored for this cluster and day.',
  no_receivers: 'Nothing is known to have been on the cluster that day.',
  source_down: 'The metrics source did not answer. The next sync tries again.',
  no_driver: 'No metric ties this line type to a topic or principal.',
  organisation_wide: 'The line belongs to no resource.',
  owner: 'Kept on its resource and owner.',
  owner_unknown: 'Kept on its resource, whose owner is not known.',
  no_principals: "The day's metrics name no principal.",
};
