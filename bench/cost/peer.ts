import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../test/support/cli.ts';
import { type Timing, timeProcess } from '../support.ts';

/** Confluent's address is not a setting of Chitragupta's, so its connections are pointed at the sandbox before it starts. */
const ON_LOOPBACK = `
import os, sys
from plugins.confluent_cloud.connections import CCloudConnection
connect = CCloudConnection.__post_init__
def on_loopback(self):
    self.base_url = os.environ["CLOUD_URL"]
    self.request_interval_seconds = 0
    connect(self)
CCloudConnection.__post_init__ = on_loopback
from main import main
main(sys.argv[1:])
`;

const SPLIT_DOLLARS = `
import sqlite3, sys
print(sqlite3.connect(sys.argv[1]).execute("select total(amount) from topic_attribution_facts").fetchone()[0])
`;

export interface PeerJob {
  cloud: { url: string; key: string; secret: string };
  prometheusUrl: string;
  /** They end with the day before yesterday, which is the latest that it reads. */
  days: number;
}

/** One run from an empty store. `folder` is a checkout of Chitragupta, with its dependencies in `.venv`. */
export async function timeChitragupta(
  folder: string,
  { cloud, prometheusUrl, days }: PeerJob,
): Promise<Timing & { dollars: number }> {
  const cwd = scratchFolder();
  const [config, database] = [join(cwd, 'config.yaml'), join(cwd, 'cost.db')];
  const tenant = {
    ecosystem: 'confluent_cloud',
    tenant_id: 'bench',
    lookback_days: days + 1,
    cutoff_days: 1,
    storage: { backend: 'sqlmodel', connection_string: `sqlite:///${database}` },
    plugin_settings: {
      ccloud_api: { key: cloud.key, secret: cloud.secret },
      metrics: { url: prometheusUrl },
      topic_attribution: { enabled: true },
    },
  };
  writeFileSync(config, JSON.stringify({ logging: { level: 'WARNING' }, tenants: { bench: tenant } }));
  const python = join(folder, '.venv', 'bin', 'python');
  const env = { PYTHONPATH: join(folder, 'src'), CLOUD_URL: cloud.url };
  const timing = await timeProcess(python, ['-c', ON_LOOPBACK, '--config-file', config, '--run-once'], { cwd, env });
  return { ...timing, dollars: Number((await timeProcess(python, ['-c', SPLIT_DOLLARS, database])).stdout) };
}
