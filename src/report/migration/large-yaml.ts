import { FAILSAFE_SCHEMA, load, mergeTag } from 'js-yaml';
import { parseUserYaml, type UserYaml, userYamlText } from '../../settings/user-yaml.ts';

/**
 * As `readUserYaml`, for a file that can list 100,000 topics. js-yaml reads it about nine times as fast, but keeps no
 * positions, so the other parser is asked only to say where a mistake is.
 */
export function readLargeUserYaml(path: string, what: string, maxBytes: number): Omit<UserYaml, 'document'> {
  const text = userYamlText(path, what, maxBytes);
  const withPositions = (): UserYaml => parseUserYaml(text, path);
  try {
    const content = load(text, { schema: FAILSAFE_SCHEMA.withTags(mergeTag), maxAliases: 100 });
    return { content, locate: (keys) => withPositions().locate(keys) };
  } catch {
    return withPositions();
  }
}
