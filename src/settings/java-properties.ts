import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { getProperties } from 'properties-file';
import { UsageError } from '../model/errors.ts';
import type { Environment } from './settings.ts';
import { readUserText } from './user-file.ts';

const MAX_BYTES = 2 ** 20;
/** `${provider:[path:]key}`, as Kafka's ConfigTransformer reads it. */
const REFERENCE = /\$\{([^}:]*):(?:([^}:]*):)?([^}]*)\}/g;
const PROVIDERS = 'org.apache.kafka.common.config.provider';

/** A client's properties file. It notes which keys were asked for, so that the others can be named. */
export class JavaProperties {
  readonly path: string;
  readonly #env: Environment;
  readonly #values: Map<string, string>;
  readonly #asked = new Set<string>();

  constructor(path: string, env: Environment) {
    this.path = path;
    this.#env = env;
    this.#values = readProperties(path, 'the client properties');
  }

  /** With the references to Kafka's config providers filled in. Undefined if it is missing or empty. */
  get(key: string): string | undefined {
    this.#asked.add(key);
    const filled = this.#values
      .get(key)
      ?.replace(
        REFERENCE,
        (reference, provider: string, location: string | undefined, name: string) =>
          this.#provided(key, provider, location ?? '', name) ?? reference,
      );
    return filled?.trim() || undefined;
  }

  has(key: string): boolean {
    return this.#values.has(key);
  }

  /** The file that a key names. */
  fileAt(key: string): string | undefined {
    const location = this.get(key);
    return location === undefined ? undefined : this.#find(location);
  }

  /** The keys that have a value, and that nothing has asked for. */
  unasked(): string[] {
    return [...this.#values].filter(([key, value]) => value.trim() && !this.#asked.has(key)).map(([key]) => key);
  }

  /** Beside this file, or else in the current folder, which is where Java looks. */
  #find(location: string): string {
    const beside = resolve(dirname(this.path), location);
    return existsSync(beside) || !existsSync(location) ? beside : resolve(location);
  }

  /** Undefined for text that only looks like a reference. */
  #provided(key: string, provider: string, location: string, name: string): string | undefined {
    const refusal = (problem: string, nextStep: string): UsageError =>
      new UsageError(`${key} in ${this.path} refers to the config provider "${provider}", ${problem}.`, nextStep);
    const declared = this.#values.get('config.providers')?.split(',') ?? [];
    if (!declared.some((one) => one.trim() === provider)) {
      if (!['file', 'env', 'dir', 'directory', 'securepass'].includes(provider)) return undefined;
      throw refusal('which config.providers does not list', `Add it there, with config.providers.${provider}.class.`);
    }
    const readers: Record<string, () => string | undefined> = {
      [`${PROVIDERS}.FileConfigProvider`]: () => readProperties(this.#find(location), 'the secrets file').get(name),
      [`${PROVIDERS}.DirectoryConfigProvider`]: () =>
        readUserText(join(this.#find(location), name), 'the secret', MAX_BYTES),
      [`${PROVIDERS}.EnvVarConfigProvider`]: () => this.#env[name],
    };
    const className = this.#values.get(`config.providers.${provider}.class`)?.trim() ?? 'not given';
    const read = Object.hasOwn(readers, className) ? readers[className] : undefined;
    if (!read) {
      throw refusal(
        `whose class (${className}) is not supported`,
        "Use Kafka's FileConfigProvider, DirectoryConfigProvider or EnvVarConfigProvider.",
      );
    }
    const value = read();
    if (value === undefined) throw refusal(`which has no ${name}`, `Set ${name} in ${location || 'the environment'}.`);
    return value;
  }
}

function readProperties(path: string, what: string): Map<string, string> {
  // Java counts a lone CR as a line break, and the parser does not.
  return new Map(Object.entries(getProperties(readUserText(path, what, MAX_BYTES).replace(/\r\n?/g, '\n'))));
}
