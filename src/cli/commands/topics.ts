import { placeNames } from '../../collect/place-names.ts';
import { storagePriceSettings } from '../../settings/cost.ts';
import { teamSettings } from '../../settings/teams.ts';
import { topicEvidenceSettings } from '../../settings/topic-evidence.ts';
import {
  groupAuditSettings,
  groupHealthSettings,
  internalTopicSettings,
  orphanedOutputSettings,
} from '../../settings/topics.ts';
import type { Command } from '../command.ts';
import { renderGroupHealth, renderOrphanedTopics } from '../render/topics.ts';

export const topicCommands: Command[] = [
  {
    name: 'topics orphaned',
    summary: 'Find the topics that nothing writes, reads or depends on.',
    replaces: 'find_orphaned_topics.py',
    settings: [
      orphanedOutputSettings,
      internalTopicSettings,
      ...topicEvidenceSettings,
      teamSettings,
      storagePriceSettings,
    ],
    async run(run) {
      const { findOrphanedTopics } = await import('../../workflows/topics/orphaned.ts');
      const result = await findOrphanedTopics(run);
      return {
        json: result,
        text: renderOrphanedTopics(result.findings, result.file, placeNames(run).of),
        gaps: result.gaps,
      };
    },
  },
  {
    name: 'groups health',
    summary: 'Classify consumer groups as healthy, idle, stalled or dead.',
    replaces: 'consumer_details.py',
    settings: [groupHealthSettings, groupAuditSettings, ...topicEvidenceSettings, teamSettings],
    async run(run) {
      const { checkGroupHealth } = await import('../../workflows/groups/health.ts');
      const result = await checkGroupHealth(run);
      return {
        json: result,
        text: renderGroupHealth(result.findings, result.files, placeNames(run).of),
        gaps: result.gaps,
      };
    },
  },
];
