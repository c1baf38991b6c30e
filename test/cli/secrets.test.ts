import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Organisation } from '../../src/sandbox/index.ts';
import { scratchFolder, topicwise } from '../support/cli.ts';
import { sandboxFor } from '../support/sandbox-client.ts';

const SECRETS = {
  inPath: 'ZaVnC4dhaV39Tn37kP0qLx8',
  inQuery: 'swordfish',
  inSql: 'open sesame',
  inStore: 'MIIKzAIBAzCCCnYGCSqGSIb3DQEHAaCCCmcEggpj',
};

function textsUnder(folder: string): Map<string, string> {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  const textOf = (name: string) => {
    const bytes = readFileSync(join(folder, name));
    return (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
  };
  return new Map(files.map((name) => [name, textOf(name)]));
}

test("other people's secrets reach no dump, CSV, finding, journal or log", async () => {
  const org = new Organisation();
  const cluster = org.addCluster();
  cluster.addTopic('people');
  const url = `https://collector.example.com/v1/${SECRETS.inPath}?ticket=${SECRETS.inQuery}`;
  const query = `SELECT AES_ENCRYPT(ssn, '${SECRETS.inSql}') FROM people`;
  cluster.addConnector('web', {
    config: { topics: 'people', 'http.api.url': url, query, 'https.ssl.truststorefile': SECRETS.inStore },
  });
  org.addPool().addStatement('masking', { sql: `${query} WHERE hook = '${url}'` });
  const cwd = scratchFolder();
  const env = { ...(await sandboxFor(org)).env(), LOG_LEVEL: 'debug', TOPICWISE_HOME: join(cwd, 'workspace') };

  const printed = new Map<string, string>();
  for (const command of [
    'connectors dump',
    'scan --json',
    'flink idle --out idle.csv',
    'flink delete --input-file idle.csv --include-quiet --discard-data --yes',
  ]) {
    const { code, stdout, stderr } = await topicwise(command.split(' '), { cwd, env });
    expect(code, stdout + stderr).toBe(0);
    printed.set(command, stdout + stderr);
  }

  const texts = [...printed, ...textsUnder(cwd)];
  const having = (text: string) => texts.filter(([, whole]) => whole.includes(text)).map(([name]) => name);
  expect(Object.values(SECRETS).flatMap(having)).toEqual([]);
  expect(having("AES_ENCRYPT(ssn, '***REDACTED***')")).toEqual(
    expect.arrayContaining([
      'idle.csv',
      ...[/web\.json$/, /journal/, /\.gz$/].map((name) => expect.stringMatching(name)),
    ]),
  );
});
