import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { readPem } from './certificates.ts';
import { describedInSettings } from './cluster-entries.ts';
import { JavaProperties } from './java-properties.ts';
import { kafkaSettings } from './kafka.ts';
import { keepSettings } from './keep.ts';
import { loadSettings } from './load.ts';
import { teamSettings } from './teams.ts';
import { readUserText } from './user-file.ts';

function saved(content) {
  const path = join(scratchFolder(), 'file');
  writeFileSync(path, content);
  return path;
}

const load = (yaml, flags = {}) => loadSettings({ flags: { '--config': saved(yaml), ...flags }, env: {} });
const ruleOf = (lines) => load(`teams:\n  - team: A\n    ${lines}\n`).settings.read(teamSettings).rules[0];

describe('lists in the settings file', () => {
  it.each([
    ['"{a,b}-v1"', ['{a,b}-v1']],
    ['"{a, b}-v1, c"', ['{a,b}-v1', 'c']],
    ['\n      a\n      b', ['a', 'b']],
    ['|\n      a\n      b', ['a', 'b']],
    ['>\n      a\n      b', ['a', 'b']],
    ['\n      - a\n        b\n      - c, d', ['a', 'b', 'c', 'd']],
  ])('reads topics: %j', (written, topics) => {
    expect(ruleOf(`topics: ${written}`).topics).toEqual(topics);
  });

  it('keeps the spaces of other names, and the commas of an item', () => {
    expect(ruleOf('resources:\n      Orders sink\n      Billing pool').resources).toEqual([
      'Orders sink',
      'Billing pool',
    ]);
    expect(ruleOf('principals: ["User:CN=a,OU=b"]').principals).toEqual(['User:CN=a,OU=b']);
  });

  it('reads brokers on lines of their own, and a reason over two lines', () => {
    const { settings } = load(
      'kafka:\n  brokers:\n    a:1\n    b:2\nkeep:\n  - topic: a\n    reason: Kept\n      by law\n',
    );
    expect(settings.read(kafkaSettings).brokers).toEqual(['a:1', 'b:2']);
    expect(settings.read(keepSettings).rules).toEqual([{ topic: 'a', reason: 'Kept by law' }]);
  });

  it.each([
    ['```yaml\nkeep: []\n```', /Line 1 is a Markdown fence/],
    ['kafka:\n  tls:\u00a0false\n  brokers: a:1', /Line 2 has a no-break space/],
    ['teams:\n  - topics: *-dlq', /Line 2 has a glob/],
    ['teams:\n  - topics: {a,b}-v1', /Line 2 has a glob/],
  ])('names the slip in %j', (yaml, advice) => {
    expect(() => load(yaml)).toThrow(expect.objectContaining({ nextStep: expect.stringMatching(advice) }));
  });

  it('refuses a regular expression in any rule', () => {
    expect(() => ruleOf('groups: ^app.*')).toThrow(/line 1.*not a regular expression/);
    expect(() => load('keep: [{topic: "^a.*", reason: x}]').settings.read(keepSettings)).toThrow(/regular expression/);
  });
});

it.each([
  ['a:1', [['secret', true]]],
  [
    'a:1,elsewhere:1',
    [
      [undefined, true],
      ['secret', false],
    ],
  ],
])("takes --brokers %s for an entry only if every address is that entry's", (brokers, expected) => {
  const loaded = load('clusters:\n  - kafka: {brokers: "a:1, a:2", password: secret}\n', { '--brokers': brokers });
  const described = describedInSettings(loaded);
  expect(described.map(({ settings, named }) => [settings.read(kafkaSettings).password, named])).toEqual(expected);
});

it('reads a # within a value of a .env file as a shell does', () => {
  const flags = { '--env-file': saved('A=pass#word\r\nexport B=#1 # note\nC=c # note\nD="d#" #note\nE= # none\n') };
  expect(load('', flags).settings.env).toEqual({ A: 'pass#word', B: '#1', C: 'c', D: 'd#', E: '' });
});

describe('reading text', () => {
  it.each([
    [Buffer.from('Süd', 'latin1'), /not UTF-8 text.*Windows-1252/],
    [Buffer.from('A=b', 'utf16le'), /UTF-16 with no byte order mark/],
  ])('names the encoding of %j', (bytes, message) => {
    expect(() => readUserText(saved(bytes), 'the file')).toThrow(message);
  });

  it.each([
    Buffer.from('\ufeffSüd'),
    Buffer.from('\ufeffSüd', 'utf16le'),
    Buffer.from('\ufeffSüd', 'utf16le').swap16(),
  ])('follows a byte order mark', (bytes) => expect(readUserText(saved(bytes), 'the file')).toBe('Süd'));

  function pipeOf(bytes) {
    const path = join(scratchFolder(), 'pipe');
    execFileSync('mkfifo', [path]);
    spawn(process.execPath, ['-e', `fs.writeFileSync(process.argv[1], 'x'.repeat(${bytes}))`, path], {
      stdio: 'ignore',
    });
    return path;
  }

  it('holds a pipe to the limit, and gives a second reader the same text', () => {
    const pipe = pipeOf(200_000);
    expect([1, 2].map(() => readUserText(pipe, 'the list', 200_000).length)).toEqual([200_000, 200_000]);
    expect(() => readUserText(pipeOf(200_001), 'the list', 200_000)).toThrow(/larger than the limit/);
  });
});

it.each([
  ['', /no PEM certificate/],
  [`${rootCertificates[0]}\n${rootCertificates[1].slice(0, 200)}`, /cut off/],
  [rootCertificates[0].replace(/\n.*\n/, '\n'), /block 1 is damaged/],
  [Buffer.from('feedfeed00000002', 'hex'), /JKS/],
])('says what is wrong with CA bundle %#', (content, message) => {
  expect(() => readPem(saved(content), 'the CA bundle')).toThrow(message);
});

describe("Kafka's config providers", () => {
  const declared =
    'config.providers=env\nconfig.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider';
  const valueIn = (lines, reference) =>
    new JavaProperties(saved(`${lines}\nkey=a\${${reference}}`), { SECRET: '$&' }).get('key');

  it('fills in a reference, and leaves text that only looks like one', () => {
    expect(valueIn(declared, 'env:SECRET')).toBe('a$&');
    expect(valueIn(declared, 'x:y')).toMatch(/^a\$\{x:y\}$/);
  });

  it.each([
    [declared, 'env:NONE', /has no NONE/],
    ['', 'file:/secrets:key', /config.providers does not list/],
    ['config.providers=vault\nconfig.providers.vault.class=x.Vault', 'vault:a:b', /class \(x.Vault\) is not supported/],
  ])('names one that it cannot fill in: %#', (lines, reference, message) => {
    expect(() => valueIn(lines, reference)).toThrow(message);
  });
});
