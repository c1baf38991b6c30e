import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
// Node 20's own parser loses the variable after a line of spaces.
import { parse } from 'dotenv';
import { settingCatalog } from './catalog.ts';
import { loadConfigFile } from './config-file.ts';
import { generalSettings } from './general.ts';
import { type Environment, type Flags, Settings, type YamlSection } from './settings.ts';
import { readUserText } from './user-file.ts';

export const DEFAULT_CONFIG_FILE = 'topicwise.yaml';

/** A shell reads `pass#word` whole, and dotenv would cut it at the `#` unless it is quoted. */
const VALUE_WITH_HASH = /^([ \t]*(?:export )?\w+=)([^\s'"`#]*#[^\s`]*)(?=\s|$)/gm;

export interface LoadedSettings {
  settings: Settings;
  /** The entries of `clusters:`. */
  clusterEntries: YamlSection[];
  workspaceFolder: string;
}

export interface SettingInputs {
  flags: Flags;
  env: Environment;
  /** For the commands that write the settings file, or that must not see the user's. */
  withoutFile?: boolean;
}

export function loadSettings({ flags, env: givenEnv, withoutFile }: SettingInputs): LoadedSettings {
  const settingsFrom = (env: Environment, sections: YamlSection[] = [], file?: string): Settings =>
    new Settings({ flags, env, sections, file, describedByEnvironment: true });

  const env = withEnvFile(givenEnv, settingsFrom(givenEnv).readOne(generalSettings.fields.envFile));
  const { configFile = existsSync(DEFAULT_CONFIG_FILE) ? DEFAULT_CONFIG_FILE : undefined, home } =
    settingsFrom(env).read(generalSettings);
  const file = configFile === undefined || withoutFile ? undefined : loadConfigFile(configFile, env, yamlKeys());
  return {
    settings: file ? settingsFrom(env, [file.top], file.path) : settingsFrom(env),
    clusterEntries: file?.clusters ?? [],
    workspaceFolder: resolve(home ?? join(file?.top.folder ?? '.', '.topicwise')),
  };
}

/** The nearest settings file in a folder above this one. */
export function settingsFileAbove(folder = process.cwd()): string | undefined {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  const file = join(parent, DEFAULT_CONFIG_FILE);
  return existsSync(file) ? file : settingsFileAbove(parent);
}

function withEnvFile(env: Environment, path: string | undefined): Environment {
  if (path === undefined) return env;
  const alreadySet = Object.entries(env).filter(([, value]) => value);
  const text = readUserText(path, 'the variables file', 2 ** 20).replace(VALUE_WITH_HASH, '$1`$2`');
  return { ...parse(text), ...Object.fromEntries(alreadySet) };
}

function yamlKeys(): Set<string> {
  return new Set(settingCatalog.flatMap((group) => Object.values(group.fields).flatMap(({ yaml }) => yaml ?? [])));
}
