import { addTo, unique } from '../../model/collections.ts';
import { type SchemaVersion, splitSubject, topicOfSubject } from '../../model/schema.ts';
import type { Configured } from './snapshot.ts';

const ID_KEY = /schema[._-]?(gu)?ids?$/i;
const VERSION_KEY = /(schema|subject)[._-]?version$/i;
const ID_PATH = /\/schemas\/(?:gu)?ids\/([\da-f-]+)/gi;
const VERSION_PATH = /\/subjects\/([^/\s]+)\/versions\/(\d+)/g;

/**
 * For each version, the sentences that say which configs name it: by id, by guid, by its address in the registry, or
 * by number. A number holds that version of the subjects and topics that the config names, or of all if it names none.
 */
export function pinsIn(configs: Configured[], versions: SchemaVersion[]): (version: SchemaVersion) => string[] {
  const known = new Set(versions.flatMap(({ subject }) => namesFor(subject)));
  const pins = new Map<string, string[]>();
  for (const { label, entries, topics } of configs) {
    for (const [key, value] of entries) {
      const ids = [
        ...(ID_KEY.test(key) ? wordsOf(value) : []),
        ...Array.from(value.matchAll(ID_PATH), ([, id = '']) => id),
      ];
      const named = [
        ...ids.map((id) => `id ${id.toLowerCase()}`),
        ...Array.from(
          value.matchAll(VERSION_PATH),
          ([, subject = '', number]) => `${splitSubject(subject.replaceAll(/%3A/gi, ':')).name} v${number}`,
        ),
      ];
      if (VERSION_KEY.test(key) && /^\d+$/.test(value.trim())) {
        const words = [...topics, ...entries.flatMap(([, other]) => wordsOf(other))].map(
          (word) => splitSubject(word).name,
        );
        const subjects = words.filter((word) => known.has(word));
        named.push(...(subjects.length > 0 ? subjects : ['*']).map((subject) => `${subject} v${Number(value)}`));
      }
      for (const name of named) addTo(pins, name, `${label} names it in ${key}.`);
    }
  }
  return ({ subject, version, id, guid }) => {
    if (pins.size === 0) return [];
    const names = [
      `id ${id}`,
      `id ${guid?.toLowerCase() ?? id}`,
      ...['*', ...namesFor(subject)].map((one) => `${one} v${version}`),
    ];
    return unique(names.flatMap((name) => pins.get(name) ?? []));
  };
}

function namesFor(subject: string): string[] {
  return [splitSubject(subject).name, topicOfSubject(subject)?.topic].filter((name) => name !== undefined);
}

function wordsOf(value: string): string[] {
  return value.split(/[\s,;]+/).filter(Boolean);
}
