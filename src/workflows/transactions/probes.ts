import { kafkaConnection } from '../../collect/kafka.ts';
import { checkLog, checkStateLog } from '../../collect/transactions/preflight.ts';
import { OFFSETS_TOPIC } from '../../migrate/transactions/id-history.ts';
import { attempt, demand, valueIfMeasured } from '../../model/evidence.ts';
import { transactionSettings } from '../../settings/transactions.ts';
import type { Probe } from '../doctor/probe.ts';

export const transactionProbes: Probe[] = [
  {
    subject: 'transactions',
    required: false,
    scope: 'cluster',
    async try(run, cluster) {
      const kafka = cluster.can.internalLogs ? valueIfMeasured(await kafkaConnection(run, cluster)) : undefined;
      if (!kafka) return undefined;
      return attempt(async () => {
        const stateLog = demand(await checkStateLog(kafka, cluster.settings.read(transactionSettings).stateTopic));
        demand(await checkLog(kafka, OFFSETS_TOPIC));
        return stateLog === 'absent' ? 'no transactions yet' : 'the logs can be read';
      });
    },
  },
];
