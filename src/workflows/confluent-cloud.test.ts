import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { scratchFolder } from '../../test/support/cli.ts';
import { runLine } from '../../test/support/in-process.ts';
import { inRun } from '../../test/support/run.ts';
import { sandboxFor } from '../../test/support/sandbox-client.ts';
import { renderGaps } from '../cli/gaps.ts';
import { findFlinkUrl } from '../collect/flink/host.ts';
import { collectRegistries } from '../collect/schemas/registries.ts';
import { PlaceNames } from '../model/place-names.ts';
import { GiB, Organisation } from '../sandbox/index.ts';
import { catalogUrlFor } from '../sources/confluent/registry-hosts.ts';
import { listSubjects } from '../sources/registry/schemas.ts';
import { setSubjectConfig } from '../sources/registry/writes.ts';

/** The clusters `shop` and `lab`, each with an idle topic, and the settings file that `init` writes for them. */
async function afterInit(shop = {}) {
  const org = new Organisation();
  org.environment.name = 'production';
  for (const spec of [{ name: 'shop', ...shop }, { name: 'lab' }]) {
    org.addCluster(spec).addTopic('idle', { retainedBytes: GiB });
  }
  org.addRegistry().addSubject('idle-value');
  org.environment.addPool();
  const sandbox = await sandboxFor(org);
  const folder = scratchFolder();
  const file = join(folder, 'topicwise.yaml');
  const env = { ...sandbox.env(undefined, 'cloud-only'), CONFIG_FILE: file };
  const { text } = await runLine(`init --config "${file}"`, { env: sandbox.env(undefined, 'cloud-only') });
  const keys = (variable, resource, roles = 'minimum') => {
    const { key, secret } = sandbox.credentials(resource, roles);
    return { [`${variable}_API_KEY`]: key, [`${variable}_API_SECRET`]: secret };
  };
  return { sandbox, folder, file, env, text, keys };
}

describe('doctor', () => {
  it('names every variable that init did, and none of the general ones', async () => {
    const { env, text } = await afterInit();
    const offered = text.match(/\w+_API_KEY/g);
    expect(offered).toEqual(expect.arrayContaining(['LKC_1_API_KEY', 'LSRC_1_API_KEY', 'CONFLUENT_TABLEFLOW_API_KEY']));

    const doctor = await runLine('doctor', { env });
    // The bill shows that Tableflow is not used, so its key is not asked for.
    const needed = offered.filter((name) => !name.includes('TABLEFLOW'));
    expect([...new Set(doctor.text.match(/\w+_API_KEY/g))].sort()).toEqual(needed.sort());
  });

  it('names the variables of a key that is refused', async () => {
    const { env, keys } = await afterInit();
    const { json } = await runLine('doctor --cluster lab', { env: { ...env, ...keys('LKC_2', 'lkc-1') } });
    const { nextStep } = json.diagnoses.find(({ subject }) => subject === 'topics').result;
    expect(nextStep).toContain('LKC_2_API_KEY and LKC_2_API_SECRET. They must be a key of cluster lab');
  });

  it('passes with the least roles, which leave lag unchecked and configs unread', async () => {
    const { sandbox } = await afterInit();
    const { json, outcome } = await runLine('doctor', { env: sandbox.env('lkc-1', 'minimum') });
    expect(outcome).toBe('done');
    for (const subject of ['lag', 'configs']) {
      expect(json.diagnoses.find((one) => one.subject === subject)).toMatchObject({
        required: false,
        result: { measured: false },
      });
    }
  });

  it.each([
    ['Basic', true],
    ['Standard', false],
  ])('on a %s cluster, DeveloperRead is refused: %s', async (kind, isRefused) => {
    const { sandbox, env, keys } = await afterInit({ kind });
    const topicsWith = async (roles) => {
      const { json } = await runLine('doctor --cluster shop', { env: { ...env, ...keys('LKC_1', 'lkc-1', roles) } });
      return json.diagnoses.find(({ subject }) => subject === 'topics').result;
    };
    expect((await topicsWith(['DeveloperRead'])).measured).toBe(!isRefused);

    const { nextStep } = await topicsWith([]);
    expect([nextStep.includes('an ACL'), nextStep.includes('DeveloperRead')]).toEqual([true, !isRefused]);
    sandbox.org.clusters[0].acls.add({ principal: 'User:sa-topicwise', resourceName: '*', operation: 'DESCRIBE' });
    expect((await topicsWith([])).measured).toBe(true);
  });
});

describe('output for people', () => {
  it("calls a cluster by the settings file's name for it, and JSON keeps its id", async () => {
    const { env, keys, file, folder } = await afterInit();
    writeFileSync(file, readFileSync(file, 'utf8').replace('name: shop', 'name: till'));
    const options = { env: { ...env, ...keys('LKC_1', 'lkc-1'), ...keys('LKC_2', 'lkc-2') } };
    for (const line of ['explain idle', `topics orphaned --out "${join(folder, 'list.csv')}"`]) {
      const { text, json } = await runLine(line, options);
      expect(text).toMatch(/\btill\b/);
      // A command to paste keeps the id, which cannot be ambiguous.
      expect(text).not.toMatch(/(?<!--cluster )lkc-\d/);
      expect(json.findings.map(({ clusterId }) => clusterId).sort()).toEqual(['lkc-1', 'lkc-2']);
    }
  });

  it('tells apart places of one name, and names a registry by its environment', () => {
    const names = new PlaceNames();
    for (const id of ['lkc-1', 'lkc-2']) names.learn(id, 'cluster_0');
    names.learn('env-1', 'production');
    names.learnRegistry('lsrc-1', 'env-1');
    const gaps = ['lkc-1', 'lsrc-1', 'lkc-9'].map((clusterId) => ({
      ...{ clusterId, subject: 'x', required: true },
      ...{ cause: 'denied', detail: 'No.', nextStep: 'Ask.' },
    }));
    expect(renderGaps(gaps, names.of)).toContain('on cluster_0 (lkc-1), production registry');
    expect(names.of('lkc-9')).toBe('lkc-9');
  });
});

describe('on a private network', () => {
  const flinkUrl = (env) => inRun({ env }, (run) => findFlinkUrl(run, 'env-1', 'aws.us-east-1'));

  it("Flink's private host is found, and a failed look-up does not fall back on the public one", async () => {
    const { sandbox } = await afterInit({ network: 'PRIVATE_LINK' });
    const env = sandbox.env(undefined, 'cloud-only');
    expect((await flinkUrl(env)).value).toBe(`${sandbox.url}/flink-private`);
    sandbox.faults.add({ path: /endpoints/, fault: 'forbidden' });
    expect(await flinkUrl(env)).toMatchObject({
      measured: false,
      nextStep: expect.stringContaining('CONFLUENT_FLINK_URL'),
    });
    sandbox.org.clusters[0].network = 'PUBLIC';
    expect((await flinkUrl(env)).value).toBe('https://flink.us-east-1.aws.confluent.cloud');
  });

  it('init gives each cluster the registry address of its network, and both are one registry', async () => {
    const { sandbox, file, env, keys } = await afterInit({ network: 'PRIVATE_LINK' });
    expect(parse(readFileSync(file, 'utf8')).clusters.map(({ registry }) => registry.url)).toEqual([
      `${sandbox.url}/registry-private/lsrc-1`,
      `${sandbox.url}/registry/lsrc-1`,
    ]);
    const found = await inRun({ env: { ...env, ...keys('LSRC_1', 'lsrc-1') } }, async (run) => {
      const registries = await collectRegistries(run);
      return Promise.all(registries.map(async (one) => [one.id, one.clusters.length, await listSubjects(one.api)]));
    });
    expect(found).toEqual([['lsrc-1', 2, ['idle-value']]]);
  });

  it.each([
    ['https://main', 'https://catalog'],
    ['https://main:443/', 'https://catalog'],
    ['https://regional', 'https://regional'],
  ])('the catalog of the registry at %s is at %s', (url, expected) => {
    expect(catalogUrlFor({ url: 'https://main:443', catalogUrl: 'https://catalog' }, url)).toBe(expected);
  });
});

it("a burst of reads and writes stays under the registry's limits", async () => {
  const { sandbox } = await afterInit();
  await inRun({ env: sandbox.env() }, async (run) => {
    const [{ api }] = await collectRegistries(run);
    await Promise.all([
      ...Array.from({ length: 45 }, () => listSubjects(api)),
      ...Array.from({ length: 30 }, () => setSubjectConfig(api, 'idle-value', { compatibilityLevel: 'NONE' })),
    ]);
  });
  const statuses = sandbox.requests.filter(({ service }) => service === 'registry').map(({ status }) => status);
  expect(statuses).toEqual(Array(120).fill(200));
});
