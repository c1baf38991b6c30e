/** The names that a source connector gives its records, before any router. */

import { type Connector, capturesChanges } from '../connector.ts';
import { ANY, type Config, classOf, entriesMatching, isVague, itemsOf, type Output } from './config.ts';

export const TOPIC_KEY = /(^|[._-])topics?([._-](name|names|list|whitelist|allowlist|include\.list))?$|Topics?(Name)?$/;
export const PREFIX_KEY = /(^|\.)topics?[._]prefix$|^database\.server\.name$/;
export const TABLES_KEY =
  /^(table|collection)\.(whitelist|include\.list|inclusion\.regex)$|(^|\.)(tables|resources|entity\.names)$/;
/** Pairs such as `orders:ORDERS`, with the topic on either side, and KCQL. */
export const MAPPING_KEY = /topics?2\w+[._]?map$|topics?[._]?(\w+[._])*map(ping)?s?$|\.kcql$|^topic\.regex\.list$/i;
const TEMPLATE_KEY = /(^|\.)topic\.(name\.)?(format|template|expression|pattern)$/;
/** These name a topic on the side, or one of another messaging system. They do not say where the records go. */
const SIDE_KEY =
  /^(transforms|predicates|reporter|errors|confluent|redo|lob|mqtt|cps|amps|jms|activemq|solace)\.|history|signal|heartbeat|dlq|dead.?letter|error|status|state|offset|notification|transaction|push|pubsub|pulsar|sns|corruption/i;

/** The template that a class uses where its key is not set. */
const DEFAULT_TEMPLATES: [connectorClass: RegExp, key: string, template: string][] = [
  [/OracleCdcSource/, 'table.topic.name.template', '{databaseName}.{schemaName}.{tableName}'],
  [/CloudWatch(Logs)?Source/, 'kafka.topic.format', '{log-group}.{log-stream}'],
  [/CouchbaseSource/, 'couchbase.topic', '{bucket}.{scope}.{collection}'],
  [/(Github|Jira)Source/, 'topic.name.pattern', '{resourceName}'],
  [/(Zendesk|Marketo)Source/, 'topic.name.pattern', '{entityName}'],
  [/SyslogSource/, 'topic', 'syslog'],
  [/SplunkS2SSource/, 'kafka.topic', 'splunk-s2s-events'],
];

/** The keys that can give a placeholder's value. Any other is looked for in the keys that end as it does. */
const FILLING_KEYS = new Map([
  ['database', /^oracle\.(sid|pdb\.name)$|^database(\.(db|pdb\.)?names?)?$|^db\.name$/],
  ['table', /^table\.whitelist$|(^|\.)tables$/],
  ['resource', /(^|\.)(tables|resources)$/],
  ['entity', /(^|\.)(tables|entity\.names)$/],
]);

const PLACEHOLDER = /\$\{([^{}]*)\}/;
const OWN_NAME = /^(connector(Name)?|logicalClusterId)$/;
const LEGAL_NAME = /^[\w.-]+$/;
const MOST_PLACEHOLDERS = 8;
const MOST_FILLINGS = 1000;

/** Where the config does not tell, the one name is `ANY`. */
export function outputsOf(connector: Connector): Output[] {
  const { config } = connector;
  const ownEntries = (key: RegExp): [string, string][] =>
    entriesMatching(config, key).filter(([name]) => !SIDE_KEY.test(name));
  const defaults = DEFAULT_TEMPLATES.filter(([kind, key]) => kind.test(classOf(config)) && !config.get(key)).map(
    ([, key, template]): [string, string] => [`the default of ${key}`, template.replaceAll('{', '${')],
  );
  const named = [...ownEntries(TOPIC_KEY), ...ownEntries(TEMPLATE_KEY), ...defaults].flatMap(([key, value]) =>
    itemsOf(value).flatMap((template) => filledIn(template, connector).map((name) => ({ key, name }))),
  );
  const mapped = ownEntries(MAPPING_KEY).flatMap(([key, value]) =>
    value.includes('${') ? [{ key, name: ANY }] : (value.match(/[\w.-]+/g) ?? []).map((name) => ({ key, name })),
  );
  const prefixed = ownEntries(PREFIX_KEY).flatMap(([key, prefix]) =>
    filledIn(prefix.trim(), connector).flatMap((start) => afterPrefix(start, connector).map((name) => ({ key, name }))),
  );
  const mapper = entriesMatching(config, /^topic\.(mapper|naming\.strategy)$/)
    .filter(([, value]) => !/^(io\.debezium|com\.mongodb)\./.test(value))
    .map(([key]) => ({ key, name: ANY }));
  const outputs = [...named, ...mapped, ...prefixed, ...mapper];
  return outputs.length > 0 ? outputs : withoutPrefix(connector);
}

/** A template with the values that other keys give, and `ANY` for the rest. */
export function filledIn(template: string, connector: Connector): string[] {
  const parts = template.split(PLACEHOLDER);
  // Its own text is the surer guide, since a connector can have entities that no key lists.
  const outline = parts.map((part, index) => (index % 2 === 0 ? part : ANY)).join('');
  if (!isVague(outline) && !parts.some((part) => OWN_NAME.test(part))) return [outline];
  if (parts.length > 2 * MOST_PLACEHOLDERS + 1) return [(parts[0] ?? '') + ANY];
  return parts.reduce(
    (starts, part, index) => {
      const values = index % 2 === 0 ? [part] : valuesOf(part, connector);
      const ends = starts.length * values.length > MOST_FILLINGS ? [ANY] : values;
      return starts.flatMap((start) => ends.map((end) => start + end));
    },
    [''],
  );
}

function valuesOf(placeholder: string, { config, id, name }: Connector): string[] {
  if (OWN_NAME.test(placeholder)) return id === undefined ? [name] : [id, name];
  const word = placeholder.replace(/Name$/, '');
  if (!/^[a-z-]+$/.test(word) || word === 'topic') return [ANY];
  const key = FILLING_KEYS.get(word) ?? new RegExp(`(^|\\.)${word.replaceAll('-', '\\.')}s?(\\.name)?$`);
  const values = entriesMatching(config, key).flatMap(([, value]) => itemsOf(value));
  return values.length > 0 && values.every((value) => LEGAL_NAME.test(value)) ? values : [ANY];
}

/** The listed tables as they stand in a topic's name. Undefined where none is listed, or a pattern is. */
export function listedTables(config: Config): string[] | undefined {
  const tables = entriesMatching(config, TABLES_KEY).flatMap(([, value]) => itemsOf(value).map(asInTopicName));
  return tables.length > 0 && tables.every((table) => LEGAL_NAME.test(table)) ? tables : undefined;
}

function asInTopicName(table: string): string {
  return table.replace(/\\\.|\[\.\]/g, '.').replaceAll('#', '_');
}

function afterPrefix(prefix: string, connector: Connector): string[] {
  const { config } = connector;
  const tables = listedTables(config);
  if (!capturesChanges(connector)) {
    return [prefix + ANY, ...(tables ?? []).map((table) => prefix + table.replace(/.*\./, ''))];
  }
  const delimiter = config.get('topic.delimiter') || '.';
  // SQL Server's topics have the database between the prefix and the table.
  const databases = itemsOf(config.get('database.names')).map((database) => `${database}.`);
  const ends = tables
    ? ['', ...databases].flatMap((database) => tables.map((table) => database + table))
    : [ANY, `${ANY}.${ANY}`, `${ANY}.${ANY}.${ANY}`];
  return ends.map((end) =>
    `${prefix}.${end}`.replace(/(?<=.)\./g, (dot, at) => (at < prefix.length ? dot : delimiter)),
  );
}

function withoutPrefix({ config, id }: Connector): Output[] {
  if (/Mongo/.test(classOf(config))) {
    return [{ key: 'database', name: `${config.get('database') || ANY}.${config.get('collection') || ANY}` }];
  }
  if (/SpannerCdc/.test(classOf(config)) && id !== undefined) return [{ key: 'its id', name: `${id}.${ANY}` }];
  const [[key = 'connector.class'] = []] = entriesMatching(config, TABLES_KEY);
  // Only the JDBC family is known to use the bare name of a table.
  const isBare = config.has('topic.prefix') || /Jdbc/.test(classOf(config));
  const names = (isBare && listedTables(config)?.map((table) => table.replace(/.*\./, ''))) || [ANY];
  return names.map((name) => ({ key, name }));
}
