/** What a command line must bring about: a file with these first columns, these writes, or no write at all. */
export type Outcome = { files: [RegExp, string][] } | { sends: string[] } | 'changes nothing' | 'parses';

/** The interface of one of the tools that Topicwise stands in for. */
export interface Original {
  command: string;
  /** Flags and variables, each with `=default` where it has a fixed one. */
  settings: string;
  /** `$` stands for the command. */
  lines: [string, Outcome][];
}

const REST = 'CONFLUENT_REST_ENDPOINT CONFLUENT_CLUSTER_ID CONFLUENT_API_KEY CONFLUENT_API_SECRET';
const CLOUD = 'CONFLUENT_CLOUD_API_KEY CONFLUENT_CLOUD_API_SECRET';
const REGISTRY = 'CONFLUENT_SCHEMA_REGISTRY_URL CONFLUENT_SCHEMA_REGISTRY_API_KEY CONFLUENT_SCHEMA_REGISTRY_API_SECRET';
const FLINK = `CONFLUENT_ORG_ID CONFLUENT_ENVIRONMENT_ID CONFLUENT_FLINK_API_KEY CONFLUENT_FLINK_API_SECRET
  CONFLUENT_FLINK_REGION CONFLUENT_FLINK_CLOUD`;
const TAGGING = `${REGISTRY} DECOMMISSION_DATE TEAM_OWNER CONTACT_EMAIL DRY_RUN=false`;

const TOPIC_START = 'topic_name partition_count received_bytes sent_bytes total_bytes consumer_lag';
const TOPIC_COST = 'cleanup_policy retention_ms retained_bytes estimated_monthly_storage_cost_usd';
const TOPIC_END = 'last_message_timestamp last_message_age_days last_message_old orphan_candidate';
const SUBJECT = 'subject context topic_name subject_kind version latest_version is_latest_version';

const file = (name: RegExp, columns = ''): Outcome => ({ files: [[name, columns]] });
const sends = (...writes: string[]): Outcome => ({ sends: writes });

const UNUSED_SCHEMAS = file(
  /^unused_schemas_lkc-1_\d{8}_\d{6}\.csv$/,
  `${SUBJECT} topic_marked_deleted topic_exists schema_id schema_type referenced_by_count delete_candidate candidate_reason`,
);
const AGED_SCHEMAS: Outcome = {
  files: [
    [
      /^unused_schema_versions_lkc-1_\d{8}_\d{6}\.csv$/,
      `${SUBJECT} schema_id schema_type schema_deleted registration_ts_ms registration_age_days topic_retention_ms
        delete_candidate candidate_reason`,
    ],
    [/^find_unused_schema_versions_lkc-1_\d{8}_\d{6}\.log$/, ''],
  ],
};
const STATEMENTS = file(
  /^idle_flink_statements_env-1_\d{8}_\d{6}\.csv$/,
  `statement_name compute_pool_id phase classification records_in records_out pending_records cfu_minutes_consumed
    max_cfus sql_preview created_at idle_candidate`,
);
const WORKLOADS = file(
  /^migration_candidates_lkc-1_\d{8}_\d{6}\.csv$/,
  `workload_id workload_name owner_team principal_id current_cluster_name allocation_method
    current_dedicated_monthly_cost_share target_sla avg_ingress_mbps peak_ingress_mbps avg_egress_mbps peak_egress_mbps
    partitions compacted_partitions client_connections requests_per_sec current_dedicated_ckus_context needs_ksqldb
    needs_dedicated_broker_config needs_public_networking frequent_long_peaks private_networking_pattern notes_blockers
    monthly_write_gb monthly_read_gb monthly_storage_gb`,
);
const TAGS = sends('POST /entity/tags', 'POST /entity/businessmetadata');
const STOP_AND_DELETE = sends(
  'PUT /statements/my-old-job',
  'DELETE /statements/my-old-job',
  'DELETE /statements/another-job',
);

const AUDITS: Original[] = [
  {
    command: 'topics orphaned',
    settings: `${REST} ${CLOUD} CONFLUENT_BOOTSTRAP_SERVER ORPHAN_BYTES_THRESHOLD=1048576 OBSERVATION_DAYS=7
      CHECK_CONSUMER_LAG=true CHECK_LAST_MESSAGE=false LAST_MESSAGE_THRESHOLD_DAYS=30 LAST_MESSAGE_WORKERS=10
      EXCLUDE_INTERNAL_TOPICS=true METRICS_BACKEND PROMETHEUS_URL INCLUDE_COST_ESTIMATE=false STORAGE_COST_PER_GB_MONTH
      OUTPUT_FILE LOG_LEVEL=info`,
    lines: [
      [
        '$',
        {
          files: [
            [/^orphaned_topics\.csv$/, `${TOPIC_START} ${TOPIC_END}`],
            [/^orphaned_topics.*\.log$/, ''],
          ],
        },
      ],
      [
        'INCLUDE_COST_ESTIMATE=true LOG_LEVEL=DEBUG OUTPUT_FILE=mine.csv $',
        file(/^mine\.csv$/, `${TOPIC_START} ${TOPIC_COST} ${TOPIC_END}`),
      ],
    ],
  },
  {
    command: 'groups health',
    settings: `${REST} ${CLOUD} ORPHANED_TOPICS_CSV SENT_BYTES_WINDOW_HOURS=1 OUTPUT_DIR`,
    lines: [
      [
        '$',
        {
          files: ['consumer_groups', 'consumer_lag_by_group_topic', 'idle_consumers'].map((name) => [
            RegExp(`^${name}.csv$`),
            '',
          ]),
        },
      ],
      ['OUTPUT_DIR=out $', file(/^out.idle_consumers\.csv$/)],
    ],
  },
  {
    command: 'schemas unused',
    settings: `${REGISTRY} ${REST} ${CLOUD} CONFLUENT_ENVIRONMENT_ID OUTPUT_FILE DRY_RUN=false INCLUDE_QUOTA_ESTIMATE=false MAX_WORKERS=10`,
    lines: [
      ['$ --action detect --all', UNUSED_SCHEMAS],
      ['$ --action detect --subject orders-value --subject orders-key', UNUSED_SCHEMAS],
      ['$ --action detect --all --deleted-topics-file topics.csv', UNUSED_SCHEMAS],
      ['INCLUDE_QUOTA_ESTIMATE=true $ --action detect --all', UNUSED_SCHEMAS],
      ['DRY_RUN=true $ --action delete --input-file schemas.csv', 'changes nothing'],
      ['$ --action delete --input-file schemas.csv --yes', sends('DELETE /orders-value/versions/1')],
    ],
  },
  {
    command: 'schemas aged',
    settings: `${REGISTRY} ${REST} OUTPUT_FILE LOG_FILE DRY_RUN=false MAX_WORKERS=10 NOW_EPOCH_MS`,
    lines: [
      ['$ --action detect --all', AGED_SCHEMAS],
      ['$ --action detect --subject orders-value --subject orders-key', AGED_SCHEMAS],
      ['DRY_RUN=true $ --action delete --input-file schemas.csv', 'changes nothing'],
      ['$ --action delete --input-file schemas.csv --yes', sends('DELETE /orders-value/versions/1')],
    ],
  },
  {
    command: 'schemas overlaps',
    settings: `${REGISTRY} OUTPUT_FILE LOG_FILE MAX_WORKERS=10`,
    lines: [
      [
        '$',
        {
          files: [
            [
              /^overlapping_schema_ids_\d{8}_\d{6}\.csv$/,
              'schema_id subject context version subject_kind schema_type schema_deleted content_matches_other_references schema_preview',
            ],
            [/^find_overlapping_schema_ids_\d{8}_\d{6}\.log$/, ''],
          ],
        },
      ],
    ],
  },
  {
    command: 'connectors idle',
    settings: `${CLOUD} CONFLUENT_ENVIRONMENT_ID CONFLUENT_CLUSTER_ID CONFIG_FILE STATE_FILE OUTPUT_FILE IDLE_THRESHOLD_RUNS=1
      MAX_WORKERS=10 RATE_LIMIT_MAX_RETRIES=5 RATE_LIMIT_BACKOFF_SECONDS=1`,
    lines: [
      [
        '$',
        {
          files: [
            [/^idle_connectors\.csv$/, ''],
            [/^connector_offsets_state\.json$/, ''],
          ],
        },
      ],
    ],
  },
  {
    command: 'connectors dump',
    settings: `${CLOUD} CONFLUENT_ENVIRONMENT_ID CONFLUENT_CLUSTER_ID CONFIG_FILE OUTPUT_DIR INCLUDE_SENSITIVE=false`,
    lines: [['$', file(/^connector_configs.[\w-]+.[\w-]+.busy-sink\.json$/)]],
  },
  {
    command: 'flink idle',
    settings: `${FLINK} ${CLOUD} CONFLUENT_FLINK_COMPUTE_POOL_ID OBSERVATION_HOURS=24 IDLE_RECORDS_THRESHOLD=0
      INCLUDE_STOPPED=false OUTPUT_FILE`,
    lines: ['', 'CONFLUENT_FLINK_COMPUTE_POOL_ID=lfcp-1', 'OBSERVATION_HOURS=48', 'INCLUDE_STOPPED=true'].map(
      (variable) => [`${variable} $`.trim(), STATEMENTS],
    ),
  },
  {
    command: 'migrate assess',
    settings: `${REST} ${CLOUD} CONFLUENT_ENVIRONMENT_ID CONFLUENT_ORG_ID OBSERVATION_DAYS=7 DEDICATED_CKU_HOURLY_RATE
      EXCLUDE_INTERNAL_TOPICS=true INCLUDE_USER_PRINCIPALS=false EXCLUDE_PRINCIPAL_IDS OUTPUT_FILE LOG_LEVEL=info`,
    lines: ['', 'DEDICATED_CKU_HOURLY_RATE=4.50', 'OBSERVATION_DAYS=30'].map((variable) => [
      `${variable} $`.trim(),
      WORKLOADS,
    ]),
  },
];

// Tests have no terminal, so `--yes` stands in for the typed confirmation.
const CHANGES: Original[] = [
  {
    command: 'topics tag',
    settings: `${TAGGING} CONFLUENT_CLUSTER_ID`,
    lines: [
      ['$ --action apply --input-file topics.csv', TAGS],
      [
        'DECOMMISSION_DATE=2099-01-31 TEAM_OWNER=Shop CONTACT_EMAIL=shop@example.com $ --action apply --topics "topic-a,topic-b"',
        TAGS,
      ],
      ['DRY_RUN=true $ --action apply --topics "topic-a"', 'changes nothing'],
      [
        '$ --action apply --topics "topic-a" && $ --action remove --topics "topic-a"',
        sends('DELETE /tags/ScheduledForDeletion', 'DELETE /businessmetadata/DecommissionInfo'),
      ],
      ['$ --action list --input-file topics.txt', 'changes nothing'],
    ],
  },
  {
    command: 'schemas tag',
    settings: TAGGING,
    lines: [
      ['$ --action apply --input-file schemas.csv', TAGS],
      ['$ --action apply --schemas "orders-value:3,orders-key:2"', TAGS],
      ['DRY_RUN=true $ --action apply --input-file schemas.csv', 'changes nothing'],
      [
        '$ --action apply --schemas "orders-value:3" && $ --action remove --schemas "orders-value:3"',
        sends('DELETE /tags/SchemaScheduledForDeletion', 'DELETE /businessmetadata/SchemaDecommissionInfo'),
      ],
      ['$ --action list --input-file schemas.csv', 'changes nothing'],
    ],
  },
  {
    command: 'topics deny',
    settings: `${REST} DRY_RUN=false`,
    lines: [
      ['DRY_RUN=true $ --input-file topics.csv --principal "User:sa-1"', 'changes nothing'],
      ['$ --input-file topics.csv --principal "User:sa-1" --yes', sends('POST /acls')],
      ['$ --topics "topic-a,topic-b" --principal "User:sa-1" --principal "User:sa-2" --yes', sends('POST /acls')],
      ['$ --input-file topics.csv --all-principals --yes', sends('POST /acls')],
    ],
  },
  {
    command: 'topics revoke',
    settings: `${REST} ${CLOUD} CONFLUENT_ENVIRONMENT_ID CONFLUENT_ORG_ID DRY_RUN=false --dry-run`,
    lines: [
      ['DRY_RUN=true $ --revoke both --input-file topics.csv', 'changes nothing'],
      ['$ --revoke acls --topics "topic-a" --yes', sends('DELETE /acls')],
      [
        '$ --revoke rbac --topics "topic-a,topic-b" --yes',
        sends('DELETE /role-bindings/rb-1', 'DELETE /role-bindings/rb-2'),
      ],
      ['$ --input-file topics.csv --yes', sends('DELETE /acls', 'DELETE /role-bindings/rb-1')],
    ],
  },
  {
    command: 'topics delete',
    settings: `${REST} DRY_RUN=false`,
    lines: [
      ['DRY_RUN=true $ --input-file topics.csv --include-quiet --discard-data', 'changes nothing'],
      ['$ --input-file topics.csv --include-quiet --discard-data --yes', sends('DELETE /topics/topic-a')],
      [
        '$ --topics "topic-a,topic-b,topic-c" --include-quiet --discard-data --yes',
        sends('DELETE /topics/topic-b', 'DELETE /topics/topic-c'),
      ],
      ['$ --input-file topics.txt --include-quiet --discard-data --yes', sends('DELETE /topics/topic-a')],
    ],
  },
  {
    command: 'flink delete',
    settings: `${FLINK} DRY_RUN=false STOP_ONLY=false --dry-run`,
    lines: [
      ['DRY_RUN=true $ --input-file statements.csv --include-quiet --discard-data', 'changes nothing'],
      ['$ --input-file statements.csv --include-quiet --discard-data --yes', STOP_AND_DELETE],
      ['$ --input-file statements.csv --stop-only --yes', sends('PUT /statements/my-old-job')],
      [
        '$ --input-file statements.csv --classification STUCK --include-quiet --discard-data --yes',
        sends('DELETE /statements/another-job'),
      ],
      ['$ --statements "my-old-job,another-job" --include-quiet --discard-data --yes', STOP_AND_DELETE],
    ],
  },
];

/** These need a broker, so here they only have to parse. The integration tests run them. */
const OVER_THE_PROTOCOL: Original[] = [
  {
    command: 'topics create',
    settings: `CONFLUENT_BOOTSTRAP_SERVER CONFLUENT_API_KEY CONFLUENT_API_SECRET LOG_LEVEL=info --prefix=topic_
      --replication-factor --include-dummy-messages=false --num-dummy-messages=0`,
    lines: [
      ['$ --num-topics 10 --num-partitions 3', 'parses'],
      ['$ --num-topics 5 --num-partitions 6 --prefix loadtest_ --replication-factor 6', 'parses'],
      ['$ --num-topics 10 --num-partitions 3 --include-dummy-messages --num-dummy-messages 100', 'parses'],
    ],
  },
  {
    command: 'topics sample',
    settings: `${REST} CONFLUENT_BOOTSTRAP_SERVER EXCLUDE_INTERNAL_TOPICS=true LOG_LEVEL=info --workers=10 --timeout=10`,
    lines: [['$ --workers 20 --timeout 5', 'parses']],
  },
  {
    command: 'migrate transactions',
    settings: `TXN_DISCOVERY_PASSWORD --password --duration=300000 --interval=30000 --txn-state-topic=__transaction_state
      --enrich-consumer-groups=true --tail-consumer-offsets=true --include-internal-topics=false --out=migration.yaml
      --stats-out --dry-run=false --log-level=info`,
    lines: [
      [
        'TXN_DISCOVERY_PASSWORD=secret $ --brokers b1:9096,b2:9096 --sasl scram-sha-512 --username app --duration 15m',
        'parses',
      ],
      ['$ --brokers b1:9093 --sasl plain --username app --password secret --ca-cert ca.pem --duration 12h', 'parses'],
      ['$ --brokers b1:9093 --sasl none --ca-cert ca.pem --tls-cert me.pem --tls-key me.key --duration 168h', 'parses'],
      ['$ --brokers b1:9092 --sasl none --tls=false --interval 1m30s --stats-out stats.json --dry-run', 'parses'],
      ['$ --brokers b1:9092 --tls-insecure --tail-consumer-offsets=false --enrich-consumer-groups=false', 'parses'],
    ],
  },
];

export const ORIGINALS = [...AUDITS, ...CHANGES, ...OVER_THE_PROTOCOL];
