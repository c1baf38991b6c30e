import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { scrub } from '../model/secrets.ts';
import { settingCatalog } from './catalog.ts';
import { jaasOptions } from './client-properties.ts';
import { cloudSettings, clusterSettings } from './confluent.ts';
import { kafkaAccessOf } from './kafka-access.ts';
import { loadSettings } from './load.ts';
import { topicAuditSettings } from './topics.ts';
import { boolean, byteSize, duration, integer } from './types.ts';

function saved(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

function load({ yaml = '', env = {}, flags = {} }) {
  return loadSettings({ flags, env: { CONFIG_FILE: saved('topicwise.yaml', yaml), ...env } });
}

const variable = (name) => `\${${name}}`;

describe('precedence', () => {
  const yaml = 'topics:\n  bytes_threshold: 3\n';
  it.each([
    [{ yaml, env: { ORPHAN_BYTES_THRESHOLD: '2' }, flags: { '--bytes-threshold': '1' } }, 1],
    [{ yaml, env: { ORPHAN_BYTES_THRESHOLD: '2' } }, 2],
    [{ yaml, env: { ORPHAN_BYTES_THRESHOLD: '' } }, 3],
    [{ yaml: 'topics:\n  bytes_threshold:\n' }, 1_048_576],
    [{ yaml: 'topics:\n' }, 1_048_576],
    [{ yaml: `# saved with CR alone\r${yaml.replaceAll('\n', '\r')}` }, 3],
  ])('takes flag, variable, file and default in that order: %j', (sources, expected) => {
    expect(load(sources).settings.read(topicAuditSettings).bytesThreshold).toBe(expected);
  });

  it('loads a .env file under the variables that are set already', () => {
    const envFile = saved('.env', '\ufeffexport CONFLUENT_CLUSTER_ID="lkc-1"\r\nCONFLUENT_API_KEY=file # note\r\n');
    const { settings } = load({ flags: { '--env-file': envFile }, env: { CONFLUENT_API_KEY: 'shell' } });
    expect(settings.read(clusterSettings)).toMatchObject({ id: 'lkc-1', key: 'shell' });
  });

  it.each(['  ', '  # the key', 'Production'])('loses no variable of a .env file after the line %j', (line) => {
    const envFile = saved('.env', `CONFLUENT_CLUSTER_ID=lkc-1\n${line}\nCONFLUENT_API_KEY=k\n`);
    expect(load({ flags: { '--env-file': envFile } }).settings.read(clusterSettings).key).toBe('k');
  });

  it("keeps one cluster's variables from the other clusters of the file", () => {
    const { settings, clusterEntries } = load({
      yaml: 'clusters:\n  - id: lkc-2\n',
      env: { CONFLUENT_API_KEY: 'of-lkc-1' },
    });
    expect(settings.within(clusterEntries[0], false).read(clusterSettings)).toMatchObject({
      id: 'lkc-2',
      key: undefined,
    });
  });

  it("keeps the address and key of a cluster at the file's top level from its other clusters", () => {
    const entryUnder = (top) => {
      const { settings, clusterEntries } = load({ yaml: `${top}\nclusters:\n  - name: other\n` });
      return settings.within(clusterEntries[0], false).read(clusterSettings);
    };
    expect(entryUnder('id: lkc-1\napi_key: k')).toMatchObject({ id: undefined, key: undefined });
    expect(entryUnder('api_key: shared').key).toBe('shared');
  });

  it('puts the workspace beside the settings file', () => {
    const path = saved('topicwise.yaml', '');
    expect(loadSettings({ flags: {}, env: { CONFIG_FILE: path } }).workspaceFolder).toBe(join(path, '../.topicwise'));
  });
});

describe('bad settings', () => {
  it('refuses a value that does not parse, and names where it came from', () => {
    const { settings } = load({ env: { CHECK_CONSUMER_LAG: 'ture' } });
    expect(() => settings.read(topicAuditSettings)).toThrow(/CHECK_CONSUMER_LAG is "ture".*expected true or false/);
  });

  it('does not repeat an address that has a password in it', () => {
    const { settings } = load({ env: { CONFLUENT_CLOUD_URL: 'ann:hunter2@gateway' } });
    expect(() => settings.read(cloudSettings)).toThrow(/^CONFLUENT_CLOUD_URL is not valid/);
  });

  it.each([
    [
      'topics:\n  bytes_treshold: 1\n',
      /topics\.bytes_treshold \(.*line 2\) is not a Topicwise setting.*bytes_threshold/,
    ],
    ['clusters:\n  - id: a\n    apikey: b\n', /apikey \(.*line 3\)/],
    ['topics:\n  a: [\n', /line \d/],
    ['topics: 1\ntopics: 2\n', /line 2/],
    ['- a\n', /not a set of keys/],
  ])('refuses %j with its line', (yaml, message) => {
    expect(() => load({ yaml })).toThrow(message);
  });

  it("points the old scripts' config.yaml to init", () => {
    expect(() => load({ yaml: 'environments:\n  - name: prod\n' })).toThrow(
      expect.objectContaining({ nextStep: expect.stringContaining('topicwise init') }),
    );
  });
});

describe('secrets in the file', () => {
  it('fills in variables, keeps them exact, and scrubs them from then on', () => {
    const yaml = `cloud:\n  api_key: 007\n  api_secret: ${variable('MY_SECRET')}\n`;
    const { settings } = load({ yaml, env: { MY_SECRET: 'a: "$&" #secret' } });
    expect(settings.read(cloudSettings)).toMatchObject({ key: '007', secret: 'a: "$&" #secret' });
    expect(scrub(`sent ${encodeURIComponent('a: "$&" #secret')}`)).toBe('sent [secret]');
  });

  it('leaves a value unset when its variable is, but refuses half a value', () => {
    expect(load({ yaml: `cloud:\n  api_key: ${variable('NONE')}\n` }).settings.read(cloudSettings).key).toBeUndefined();
    const { settings } = load({ yaml: `cloud:\n  url: https://${variable('NONE')}/x\n` });
    expect(() => settings.read(cloudSettings)).toThrow(/uses NONE, which is not set/);
  });
});

describe('reaching Kafka', () => {
  const accessOf = (sources) => kafkaAccessOf(load(sources).settings);

  it('uses TLS and no SASL when given brokers alone, and SCRAM with a username', async () => {
    const flags = { '--brokers': 'a:1, b:2' };
    expect(await accessOf({ flags })).toEqual({ brokers: ['a:1', 'b:2'], tls: { insecure: false }, sasl: undefined });
    expect(
      await accessOf({
        flags: { ...flags, '--username': 'u', '--tls': 'false' },
        env: { TXN_DISCOVERY_PASSWORD: 'p' },
      }),
    ).toMatchObject({
      tls: undefined,
      sasl: { mechanism: 'scram-sha-512', username: 'u', password: 'p' },
    });
  });

  it("derives the broker from Confluent's REST endpoint and from no other", async () => {
    const env = { CONFLUENT_API_KEY: 'k', CONFLUENT_API_SECRET: 's' };
    expect(
      await accessOf({ env: { ...env, CONFLUENT_REST_ENDPOINT: 'https://pkc-1.aws.confluent.cloud:443' } }),
    ).toMatchObject({
      brokers: ['pkc-1.aws.confluent.cloud:9092'],
      sasl: { mechanism: 'plain', username: 'k' },
    });
    expect(await accessOf({ env: { ...env, CONFLUENT_REST_ENDPOINT: 'https://gateway.example' } })).toBeUndefined();
  });

  it.each([
    [{ '--brokers': 'elsewhere:9092' }, { CONFLUENT_CLUSTER_ID: 'lkc-1' }, '', undefined],
    [{}, {}, 'kafka:\n  brokers: elsewhere:9092', undefined],
    [{ '--brokers': 'pkc-1.aws.confluent.cloud:9092' }, {}, '', 'k'],
    [{ '--brokers': 'gateway:9092', '--sasl': 'plain' }, {}, '', 'k'],
    [{}, { CONFLUENT_BOOTSTRAP_SERVER: 'gateway:9092' }, '', 'k'],
  ])(
    "sends a cluster's API key only to brokers that are meant to have it: %j %j %j",
    async (flags, more, yaml, username) => {
      const env = { CONFLUENT_API_KEY: 'k', CONFLUENT_API_SECRET: 's', ...more };
      expect((await accessOf({ flags, env, yaml })).sasl?.username).toBe(username);
    },
  );

  it('reads a Java client.properties, under the flags', async () => {
    const properties = saved(
      'client.properties',
      [
        '# from the console',
        'bootstrap.servers = SASL_SSL://a:9092',
        'security.protocol=sasl_ssl',
        'sasl.mechanism: SCRAM-SHA-256',
        'sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\',
        `  username='ann' password="p=;w";`,
      ].join('\r\n'),
    );
    expect(await accessOf({ flags: { '--command-config': properties, '--username': 'bob' } })).toMatchObject({
      brokers: ['a:9092'],
      tls: { insecure: false },
      sasl: { mechanism: 'scram-sha-256', username: 'bob', password: 'p=;w' },
    });
  });

  it.each([
    ['security.protocol=SASL_SSL', /GSSAPI/],
    ['sasl.jaas.config=x required username="a" password="b";', /security.protocol is PLAINTEXT/],
  ])('refuses properties that it cannot honour: %s', async (line, message) => {
    await expect(
      accessOf({ flags: { '--command-config': saved('p', `bootstrap.servers=a:1\n${line}`) } }),
    ).rejects.toThrow(message);
  });
});

describe('value parsers', () => {
  it('reads back any JAAS option', () => {
    fc.assert(
      fc.property(fc.string(), fc.string(), (username, password) => {
        const quoted = (text) => `"${text.replace(/["\\]/g, '\\$&')}"`;
        const options = jaasOptions(`a.B required username=${quoted(username)} password=${quoted(password)};`);
        expect(Object.fromEntries(options)).toEqual({ username, password });
      }),
    );
  });

  it('adds up the parts of a duration, and refuses a number with no unit', () => {
    fc.assert(
      fc.property(fc.nat(999), fc.nat(999), fc.nat(999), (hours, minutes, ms) => {
        expect(duration.parse(`${hours}h${minutes}m${ms}ms`)).toBe(hours * 3_600_000 + minutes * 60_000 + ms);
        expect(() => duration.parse(`${hours}h${minutes}`)).toThrow('expected a duration');
      }),
    );
    expect(duration.parse('0')).toBe(0);
  });

  it('gives a proper value or an explanation for any text', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom(...'019.,-e kKmMbhst') }),
        fc.constantFrom(duration, byteSize, integer(), boolean),
        (text, type) => {
          let value: unknown;
          try {
            value = type.parse(text);
          } catch (error) {
            return error.message.startsWith('expected');
          }
          return Number(value) >= 0;
        },
      ),
    );
    for (const text of ['1,024', '1e3', '1.5', '0x10']) expect(() => integer().parse(text)).toThrow('expected');
    expect(byteSize.parse('1.5 GB')).toBe(1.5 * 2 ** 30);
  });
});

it('declares each YAML key once', () => {
  const settings = new Set(settingCatalog.flatMap((group) => Object.values(group.fields)));
  const keys = [...settings].flatMap(({ yaml }) => yaml ?? []);
  expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([]);
});
