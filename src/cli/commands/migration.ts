import {
  assessmentOutputSettings,
  assessmentSettings,
  waveFileSettings,
  waveLimitSettings,
} from '../../settings/migration.ts';
import { teamSettings } from '../../settings/teams.ts';
import { topicEvidenceSettings } from '../../settings/topic-evidence.ts';
import { internalTopicSettings } from '../../settings/topics.ts';
import type { Command } from '../command.ts';

export const migrationCommands: Command[] = [
  {
    name: 'migrate assess',
    summary: 'Size and price a move from a Dedicated cluster to Enterprise, by workload.',
    description: 'It looks back 90 days where Prometheus or the workspace has them, unless OBSERVATION_DAYS is set.',
    replaces: 'find_migration_candidates.py',
    settings: [
      assessmentOutputSettings,
      assessmentSettings,
      internalTopicSettings,
      teamSettings,
      ...topicEvidenceSettings,
    ],
    async run(run) {
      const { assessMigration } = await import('../../workflows/migration/assess.ts');
      const { renderAssessment } = await import('../render/assessment.ts');
      const result = await assessMigration(run);
      return { json: result, text: renderAssessment(result), gaps: result.gaps };
    },
  },
  {
    name: 'migrate waves',
    summary: 'Plan the cutovers of a migration, without splitting a transaction group.',
    settings: [waveFileSettings, waveLimitSettings, teamSettings, ...topicEvidenceSettings],
    async run(run) {
      const { planMigration } = await import('../../workflows/migration/waves.ts');
      const { renderWaves } = await import('../render/waves.ts');
      const result = await planMigration(run);
      return { json: result, text: renderWaves(result, run.now()), gaps: result.gaps };
    },
  },
];
