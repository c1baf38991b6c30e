import { connectSettings, flinkSettings, keepSettings, registrySettings } from './audits.ts';
import { connectionSettings } from './connection.ts';
import { declarationSettings } from './declarations.ts';
import type { SettingGroup } from './setting.ts';
import { tableflowSettings } from './tableflow.ts';
import { topicAuditSettings } from './topics.ts';
import { usageSettings } from './usage.ts';

/** All that a topic's verdict rests on. */
export const topicEvidenceSettings: SettingGroup[] = [
  topicAuditSettings,
  usageSettings,
  keepSettings,
  ...connectionSettings,
  registrySettings,
  connectSettings,
  flinkSettings,
  tableflowSettings,
  declarationSettings,
];
