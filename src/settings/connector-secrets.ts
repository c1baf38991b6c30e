import { z } from 'zod';
import { UsageError } from '../model/errors.ts';
import { registerSecret } from '../model/secrets.ts';
import { SettingGroup } from './setting.ts';
import type { Settings } from './settings.ts';
import { path } from './types.ts';
import { readUserText } from './user-file.ts';

export const secretsFileSettings = new SettingGroup('Changes', {
  file: {
    flag: '--secrets-file',
    type: path,
    help: 'The secrets of deleted connectors, as JSON: {"connector": {"config.key": "value"}}. They are not stored.',
  },
});

const SECRETS = z.record(z.string(), z.record(z.string(), z.string()));

/** By config key, the secrets that the user has given for one connector. */
export function secretsGivenFor(settings: Settings, connector: string): Map<string, string> {
  const { file } = settings.read(secretsFileSettings);
  if (file === undefined) return new Map();
  const byConnector = new Map(Object.entries(parseSecrets(readUserText(file, 'the secrets file'), file)));
  const secrets = new Map(Object.entries(byConnector.get(connector) ?? {}));
  for (const secret of secrets.values()) registerSecret(secret);
  return secrets;
}

function parseSecrets(text: string, file: string): z.infer<typeof SECRETS> {
  try {
    return SECRETS.parse(JSON.parse(text));
  } catch {
    // The parser's own message quotes the text around the mistake, which may be a secret.
    throw new UsageError(
      `${file} is not a JSON object of connectors and their secrets.`,
      'Write it as {"connector": {"config.key": "value"}}, with every value in double quotes.',
    );
  }
}
