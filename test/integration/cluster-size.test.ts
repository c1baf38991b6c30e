import { expect, it, onTestFinished } from 'vitest';
import { everyCluster } from '../../src/collect/clusters.ts';
import { kafkaConnection } from '../../src/collect/kafka.ts';
import { demand } from '../../src/model/evidence.ts';
import { collectEstate } from '../../src/workflows/advise/advice.ts';
import { startKafka } from '../rig/kafka.ts';
import { inRun } from '../support/run.ts';

it('takes the brokers and their racks from the cluster itself', async () => {
  const kafka = await startKafka({ properties: { 'broker.rack': 'east' } });
  onTestFinished(() => kafka.stop());
  await kafka.clients.createTopics([{ name: 'orders' }]);
  await inRun({ flags: { '--brokers': kafka.bootstrap, '--tls': 'false' } }, async (run) => {
    await run.workspace.prepare();
    const clusters = await everyCluster(run);
    expect([...demand(await kafkaConnection(run, clusters[0])).brokers.values()]).toMatchObject([{ rack: 'east' }]);
    const estate = await collectEstate(run, clusters, []);
    expect(estate.clusters).toMatchObject([{ size: { unit: 'broker', units: 1, machines: { zones: 1 } } }]);
  });
});
