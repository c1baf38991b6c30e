import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { runLine } from '../../test/support/in-process.ts';
import { inRun } from '../../test/support/run.ts';
import { sandboxFor } from '../../test/support/sandbox-client.ts';
import { smallEstate } from '../../test/support/small-estate.ts';
import { storedFindings } from '../store/findings.ts';

/** Runs a line with the least roles, where REST and the metrics answer and the Kafka port hangs up. */
async function withDeadPort(line: string, isConfigured: boolean) {
  let calls = 0;
  const server = createServer((socket) => {
    calls++;
    socket.destroy();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const org = smallEstate();
  Object.assign(org.clusters[0], {
    kind: 'Standard',
    bootstrap: `127.0.0.1:${(server.address() as AddressInfo).port}`,
  });
  const folder = scratchFolder();
  const env = {
    ...(await sandboxFor(org)).env(undefined, 'minimum'),
    ...(!isConfigured && { CONFLUENT_BOOTSTRAP_SERVER: undefined }),
    TOPICWISE_HOME: join(folder, 'home'),
    OUTPUT_DIR: folder,
    OUTPUT_FILE: join(folder, 'topics.csv'),
  };
  const { gaps = [] } = await runLine(line, { env });
  const stored = await inRun({ env }, (run) => storedFindings.readAll(run.workspace));
  const dead = stored.flatMap(({ findings }) => findings).filter(({ name }) => /^topic-[abc]$/.test(name));
  expect(calls).toBeGreaterThan(0);
  return { verdicts: dead.map(({ verdict }) => verdict), required: gaps.filter(({ required }) => required) };
}

test.each(['scan', 'topics orphaned'])('%s gives candidates where a discovered port is out of reach', async (line) => {
  expect(await withDeadPort(line, false)).toEqual({ verdicts: ['quiet', 'quiet', 'quiet'], required: [] });
});

test.each(['scan', 'topics orphaned'])('%s gives none where the configured brokers fail', async (line) => {
  const { verdicts, required } = await withDeadPort(line, true);
  expect(verdicts).toEqual(['unknown', 'unknown', 'unknown']);
  expect(required.map(({ subject }) => subject)).toContain('offsets');
});
