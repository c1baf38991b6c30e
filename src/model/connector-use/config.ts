import type { Connector } from '../connector.ts';

export type Config = Connector['config'];

/** Stands for an unknown part of a name. It is made of letters, so that a router's pattern takes it for a word. */
export const ANY = 'zqzanyzqz';

/** `${file:...}` and the like, which only the worker can look up. */
export const PROVIDED_VALUE = /\$\{\w+:[^{}]*\}/;

export function itemsOf(list: string | undefined): string[] {
  return (list ?? '')
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

export function classOf(config: Config): string {
  return config.get('connector.class') ?? '';
}

export function entriesMatching(config: Config, key: RegExp): [key: string, value: string][] {
  return [...config].filter(([name, value]) => key.test(name) && value.trim() !== '');
}

/** A name that a connector writes to, in which `ANY` may stand, and the key that it comes from. */
export interface Output {
  key: string;
  name: string;
}

/** With nothing fixed but punctuation, a name could be nearly any topic's. */
export function isVague(name: string): boolean {
  return !/[a-z\d]/i.test(name.replaceAll(ANY, ''));
}
