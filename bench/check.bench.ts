import { join } from 'node:path';
import { GiB, Organisation, startSandbox } from '../src/sandbox/index.ts';
import { scratchFolder } from '../test/support/cli.ts';
import { configure, destroy, planned, writePlan } from '../test/support/plans.ts';
import { report, timeTopicwise } from './support.ts';

const count = Number(process.argv[2] ?? 1000);
const org = new Organisation();
const cluster = org.addCluster();
const changes = Array.from({ length: count }, (_, at) => {
  const name = `topic-${at}`;
  cluster.addTopic(name, { partitions: 2, retainedBytes: 7 * GiB, bytesIn: at % 2 === 0 ? GiB : 0 });
  if (at % 10 === 0) cluster.addGroup(`group-${at}`, { members: 1, reads: [name] });
  if (at % 3 === 0) return destroy(name);
  return at % 3 === 1
    ? configure(name, { 'retention.ms': '86400000' })
    : planned('create', null, { name: `new-${at}` });
});

const cwd = scratchFolder();
const sandbox = await startSandbox(org);
try {
  const env = { TOPICWISE_HOME: join(cwd, 'home') };
  await timeTopicwise(['scan'], { cwd, env: { ...sandbox.env(), ...env } });
  console.log(` A plan of ${count} changes, from the workspace`);
  const args = ['check', '--plan', writePlan(cwd, changes), '--markdown', 'comment.md'];
  const { seconds, cpuSeconds } = await timeTopicwise(args, { cwd, env, exitCodes: [4] });
  report('time', seconds, 's', count === 1000 ? { atMost: 2 } : {});
  report('CPU time', cpuSeconds, 's');
} finally {
  await sandbox.close();
}
