import { countByService, largeOrganisation, startSandbox } from '../../src/sandbox/index.ts';

// The other half of sandbox-process.ts: it serves one organisation and answers its parent's questions.
const { spec, options } = JSON.parse(process.argv[2] ?? '{}');
const sandbox = await startSandbox(largeOrganisation(spec), options);
let cpuBefore = process.cpuUsage();

const answers = {
  env: sandbox.env,
  credentials: sandbox.credentials,
  advanceClock: (milliseconds) => sandbox.clock.advance(milliseconds),
  takeCounts() {
    const requests = sandbox.requests.splice(0);
    const { user, system } = process.cpuUsage(cpuBefore);
    cpuBefore = process.cpuUsage();
    const byRoute = {};
    for (const { method, route } of requests) byRoute[`${method} ${route}`] = (byRoute[`${method} ${route}`] ?? 0) + 1;
    return {
      total: requests.length,
      writes: requests.filter(({ write }) => write).length,
      byService: countByService(requests),
      byRoute,
      cpuSeconds: (user + system) / 1e6,
    };
  },
};

process.on('message', ({ id, question, args }) => process.send?.({ id, answer: answers[question](...args) }));
process.on('disconnect', () => sandbox.close());
process.send?.({ id: 0, answer: { url: sandbox.url, clusterIds: sandbox.org.clusters.map(({ id }) => id) } });
