import { SettingGroup } from './setting.ts';
import { text } from './types.ts';

export const tableflowSettings = new SettingGroup('Tableflow', {
  key: {
    env: 'CONFLUENT_TABLEFLOW_API_KEY',
    yaml: 'tableflow.api_key',
    type: text(),
    help: 'A Tableflow API key. It is not needed where the bill shows that Tableflow is not used.',
  },
  secret: {
    env: 'CONFLUENT_TABLEFLOW_API_SECRET',
    yaml: 'tableflow.api_secret',
    type: text(),
    secret: true,
    help: 'Its secret.',
  },
});
