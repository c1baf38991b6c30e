import { afterAll, beforeAll, expect, test } from 'vitest';
import { DAY_MS } from '../../src/model/time.ts';
import { check } from '../../src/workflows/check/check.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { scratchFolder } from '../support/cli.ts';
import { configure, destroy, writePlan } from '../support/plans.ts';
import { inRun } from '../support/run.ts';

let kafka: KafkaCluster;

beforeAll(async () => {
  kafka = await startKafka();
});

afterAll(() => kafka?.stop());

test('check stops the cut that passes a reader and no other, and the destroy of a topic that is written to', async () => {
  const names = ['passed', 'spared', 'busy'];
  await kafka.clients.createTopics(names.map((name) => ({ name, configs: { 'retention.ms': String(90 * DAY_MS) } })));
  await kafka.clients.produce(
    names.flatMap((topic) => [40, 20, 0].map((days) => ({ topic, value: 'v', timestamp: Date.now() - days * DAY_MS }))),
  );
  // Its next record is 40 days old on one topic, and 20 on the other.
  await kafka.clients.commitOffsets('slow', [
    { topic: 'passed', partition: 0, offset: 0 },
    { topic: 'spared', partition: 0, offset: 1 },
  ]);
  const month = { 'retention.ms': String(30 * DAY_MS) };
  const plan = writePlan(scratchFolder(), [configure('passed', month), configure('spared', month), destroy('busy')]);
  const { changes } = await inRun({ flags: { '--brokers': kafka.bootstrap, '--tls': false, '--plan': plan } }, check);
  expect(changes.map(({ topic, outcome, readers }) => [topic, outcome, readers])).toEqual([
    ['passed', 'unsafe', ['group slow']],
    ['busy', 'unsafe', []],
    ['spared', 'passed', ['group slow']],
  ]);
});
