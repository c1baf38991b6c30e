import { X509Certificate } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Certificates, ensureCertificates } from '../rig/certificates.ts';
import { runKafkaTool } from '../rig/java.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { freePort } from '../rig/ports.ts';
import { scratchFolder, topicwise } from '../support/cli.ts';

let kafka: KafkaCluster;
let files: Certificates;

beforeAll(async () => {
  [kafka, files] = await Promise.all([startKafka({ users: { ann: 'ann-secret' } }), ensureCertificates()]);
  await kafka.clients.createTopics(['audit.x', 'scrap']);
});

afterAll(() => kafka?.stop());

function folderWith(contents: Record<string, string | Buffer>) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(contents)) writeFileSync(join(folder, name), content);
  return folder;
}

const byName = (address: string) => address.replace('127.0.0.1', 'localhost');

describe('keep rules', () => {
  const keep = (topic: string) => `keep: [{topic: "${topic}", reason: Kept by law}]`;
  const entry = (brokers: string, rules = '') =>
    `clusters:\n  - name: prod\n    kafka: {brokers: "${brokers}", tls: false}\n    ${rules}\n`;

  /** What a dry run says of each topic. `scrap` shows that nothing else stands in the way. */
  async function expectKept(cwd: string, env = {}, brokers = kafka.bootstrap, words = 'holds it: Kept by law') {
    const args = ['topics', 'delete', '--topics', 'audit.x,scrap', '--include-quiet', '--dry-run', '--json'];
    const { stdout, stderr } = await topicwise([...args, '--brokers', brokers, '--tls=false'], { cwd, env });
    expect(stdout, stderr).not.toBe('');
    const [audit, scrap] = JSON.parse(stdout).items;
    expect(audit).toMatchObject({ name: 'audit.x', status: 'refused' });
    expect(JSON.stringify(audit)).toContain(words);
    expect(scrap).toMatchObject({ name: 'scrap', status: 'planned' });
  }

  it("hold when --brokers gives the entry's address, or another that leads to its cluster", async () => {
    const cwd = folderWith({ 'topicwise.yaml': entry(kafka.bootstrap, keep('audit.*')) });
    await expectKept(cwd);
    await expectKept(cwd, {}, byName(kafka.bootstrap));
  });

  it('hold when two entries lead to one cluster, and only the second has them', async () => {
    const second = entry(byName(kafka.bootstrap), keep('audit.*')).replace('clusters:\n', '').replace('prod', 'again');
    await expectKept(folderWith({ 'topicwise.yaml': entry(kafka.bootstrap) + second }));
  });

  it('hold when their entry cannot be reached, since it may be this cluster', async () => {
    await expectKept(folderWith({ 'topicwise.yaml': entry(`127.0.0.1:${await freePort()}`, keep('audit.*')) }));
  });

  it('of another cluster do not hold', async () => {
    const yaml = `clusters:\n  - {id: another, kafka: {brokers: "127.0.0.1:${await freePort()}"}, ${keep('scrap')}}\n${keep('audit.*')}`;
    await expectKept(folderWith({ 'topicwise.yaml': yaml }));
  });

  it('hold in a folder below the file', async () => {
    const folder = folderWith({ 'topicwise.yaml': entry(kafka.bootstrap, keep('audit.*')) });
    mkdirSync(join(folder, 'lists'));
    await expectKept(join(folder, 'lists'));
  });

  it('hold in any folder after an audit, as the file has them now', async () => {
    const [cwd, HOME] = [folderWith({ 'topicwise.yaml': entry(kafka.bootstrap, keep('scrap')) }), scratchFolder()];
    await topicwise(['topics', 'orphaned'], { cwd, env: { HOME } });
    writeFileSync(join(cwd, 'topicwise.yaml'), entry(kafka.bootstrap, keep('audit.*')));
    await expectKept(scratchFolder(), { HOME }, byName(kafka.bootstrap));
  });

  it('hold for another user who has the workspace, and not the file', async () => {
    const cwd = folderWith({ 'topicwise.yaml': entry(kafka.bootstrap, keep('audit.*')) });
    await topicwise(['scan'], { cwd });
    rmSync(join(cwd, 'topicwise.yaml'));
    await expectKept(scratchFolder(), { TOPICWISE_HOME: join(cwd, '.topicwise') });
  });

  it('that nearly match hold, and those that match nothing are named, as are such team rules', async () => {
    const teams = 'teams: [{team: Shop, topics: "{scrap,junk}, ordres"}]';
    const cwd = folderWith({ 'topicwise.yaml': entry(kafka.bootstrap, keep('Audit.*')) + teams });
    const { stderr } = await topicwise(['scan'], { cwd });
    expect(stderr).toContain('The keep rule Audit.* matches no topic on prod');
    expect(stderr).toContain('match nothing in this scan: "ordres" (topics of Shop).');
    await expectKept(cwd, {}, kafka.bootstrap, 'nearly matches it');
  });
});

describe("a client.properties that Kafka's own tools accept", () => {
  const trust = (store: string) => `ssl.truststore.location=${store}\nssl.truststore.password=keystore-secret`;
  const identity = (store: string) => `ssl.keystore.location=${store}\nssl.keystore.password=keystore-secret`;
  const provided = (className: string, reference: string) =>
    `security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-512\nconfig.providers=p
config.providers.p.class=org.apache.kafka.common.config.provider.${className}
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="ann" password="\${p:${reference}}";`;
  const sample = (cwd: string, address: string, ...more: string[]) =>
    topicwise(['topics', 'sample', '--brokers', address, ...more], { cwd });
  const withProperties = (cwd: string, address: string) =>
    sample(cwd, address, '--command-config', 'client.properties');
  const secrets = folderWith({ 'all.properties': 'ann = ann-secret\n', password: 'ann-secret' });

  it.each([
    [
      'JKS stores',
      'mtls',
      () => `${trust(files.truststoreJks)}\n${identity(files.clientJks)}\nssl.key.password=key-secret`,
    ],
    ['PKCS #12 stores', 'mtls', () => `${trust(files.truststorePkcs12)}\n${identity(files.clientPkcs12)}`],
    ["an old keytool's PKCS #12", 'mtls', () => `${trust(files.truststoreJks)}\n${identity(files.clientOldPkcs12)}`],
    [
      'a truststore with no password, and TLS 1.2',
      'ssl',
      () => `ssl.truststore.location=${files.truststoreJks}\nssl.protocol=TLSv1.2`,
    ],
    [
      'a password from a file of secrets',
      'sasl_plaintext',
      () => provided('FileConfigProvider', `${secrets}/all.properties:ann`),
    ],
    [
      'a password from a folder of secrets',
      'sasl_plaintext',
      () => provided('DirectoryConfigProvider', `${secrets}:password`),
    ],
    [
      'no check of the host name',
      'by name',
      () => `${trust(files.truststoreJks)}\nssl.endpoint.identification.algorithm=`,
    ],
  ] as const)('connects with %s', async (_, listener, lines) => {
    const cwd = folderWith({ 'client.properties': `security.protocol=SSL\n${lines()}\n` });
    const address = listener === 'by name' ? byName(kafka.address('ssl')) : kafka.address(listener);
    const toolArgs = ['--bootstrap-server', address, '--command-config', join(cwd, 'client.properties'), '--list'];
    expect(await runKafkaTool('org.apache.kafka.tools.TopicCommand', toolArgs)).toContain('scrap');
    const { code, stdout, stderr } = await withProperties(cwd, address);
    expect([code, stdout], stderr).toEqual([0, expect.stringContaining('scrap')]);
    expect(stderr).not.toContain('does not support');
  });

  it.each([
    ['checks the host name by default', () => trust(files.truststoreJks), /another host name/],
    [
      'still checks the CA without it',
      () => `ssl.truststore.location=${files.otherCa}\nssl.endpoint.identification.algorithm=`,
      /not trusted/,
    ],
    [
      'names a wrong password',
      () => `${trust(files.truststoreJks)}x`,
      /Cannot open the truststore.*ssl.truststore.password/s,
    ],
    ["names a key's wrong password", () => identity(files.clientJks), /Cannot open the keystore.*ssl.key.password/s],
    [
      'names what it does not support',
      () => 'ssl.cipher.suites=TLS_AES_256_GCM_SHA384\nacks=all',
      /does not support ssl.cipher.suites in/,
    ],
  ])('%s', async (_, lines, message) => {
    const cwd = folderWith({ 'client.properties': `security.protocol=SSL\n${lines()}\n` });
    const { code, stderr } = await withProperties(cwd, byName(kafka.address('ssl')));
    expect(stderr).toMatch(message);
    expect(code).not.toBe(0);
  });

  it.each([
    ['from PowerShell', (pem: string) => Buffer.from(`\ufeff${pem.replace(/\r?\n/g, '\r\n')}`, 'utf16le')],
    ['on one line', (pem: string) => `  ${pem.replace(/\s+/g, ' ')}`],
    ['as DER', (pem: string) => new X509Certificate(pem).raw],
  ])('takes a CA certificate saved %s', async (_, save) => {
    const cwd = folderWith({ 'ca.crt': save(readFileSync(files.ca, 'utf8')) });
    expect(await sample(cwd, kafka.address('ssl'), '--ca-cert', 'ca.crt')).toMatchObject({ code: 0 });
  });
});
