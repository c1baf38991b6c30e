import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import type { Certificates } from './certificates.ts';

export type Properties = Record<string, string | number | boolean>;

/** `plaintext` is always there. With the authorizer on, its anonymous user is a super user. */
export type Listener = 'plaintext' | 'sasl_plaintext' | 'sasl_ssl' | 'ssl' | 'mtls';

export const SECURE_LISTENERS: Listener[] = ['sasl_plaintext', 'sasl_ssl', 'ssl', 'mtls'];

const SMALL_AND_QUICK: Properties = {
  'auto.create.topics.enable': false,
  'offsets.topic.num.partitions': 3,
  'transaction.state.log.num.partitions': 3,
  'transaction.state.log.min.isr': 1,
  'share.coordinator.state.topic.num.partitions': 1,
  'share.coordinator.state.topic.min.isr': 1,
  'group.initial.rebalance.delay.ms': 0,
  'group.consumer.heartbeat.interval.ms': 500,
  'group.consumer.min.heartbeat.interval.ms': 500,
  'group.share.heartbeat.interval.ms': 500,
  'group.share.min.heartbeat.interval.ms': 500,
  'broker.heartbeat.interval.ms': 500,
  'broker.session.timeout.ms': 6000,
  'controller.quorum.election.timeout.ms': 200,
  'log.cleaner.dedupe.buffer.size': 4 * 2 ** 20,
  'log.index.size.max.bytes': 2 ** 20,
  'num.network.threads': 1,
  'num.io.threads': 3,
  'background.threads': 2,
  'connection.failed.authentication.delay.ms': 0,
};

export interface NodeLayout {
  nodeId: number;
  brokerCount: number;
  controllerPort: number;
  ports: Map<Listener, number>;
  logDir: string;
}

/** Node 1 is the only controller, and a broker too. */
export function nodeProperties({ nodeId, brokerCount, controllerPort, ports, logDir }: NodeLayout): Properties {
  const listeners = [...ports].map(([name, port]) => `${name.toUpperCase()}://127.0.0.1:${port}`);
  const controller = nodeId === 1 ? [`CONTROLLER://127.0.0.1:${controllerPort}`] : [];
  return {
    ...SMALL_AND_QUICK,
    'node.id': nodeId,
    'process.roles': nodeId === 1 ? 'broker,controller' : 'broker',
    'controller.quorum.voters': `1@127.0.0.1:${controllerPort}`,
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
    listeners: [...listeners, ...controller].join(','),
    'advertised.listeners': listeners.join(','),
    'listener.security.protocol.map':
      'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,MTLS:SSL',
    'log.dirs': logDir,
    'offsets.topic.replication.factor': brokerCount,
    'transaction.state.log.replication.factor': brokerCount,
    'share.coordinator.state.topic.replication.factor': brokerCount,
  };
}

export const AUTHORIZER: Properties = {
  'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
  'super.users': 'User:ANONYMOUS',
};

export function securityProperties(users: Record<string, string>, certificates: Certificates): Properties {
  const modules = 'org.apache.kafka.common.security';
  const passwords = Object.entries(users).map(([name, password]) => `user_${name}="${password}"`);
  const logins = {
    plain: `${modules}.plain.PlainLoginModule required ${passwords.join(' ')};`,
    'scram-sha-256': `${modules}.scram.ScramLoginModule required;`,
    'scram-sha-512': `${modules}.scram.ScramLoginModule required;`,
    oauthbearer: `${modules}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
  };
  const jaas = ['sasl_plaintext', 'sasl_ssl'].flatMap((listener) =>
    Object.entries(logins).map(([mechanism, login]) => [
      `listener.name.${listener}.${mechanism}.sasl.jaas.config`,
      login,
    ]),
  );
  return {
    ...Object.fromEntries(jaas),
    'sasl.enabled.mechanisms': Object.keys(logins).join(',').toUpperCase(),
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': certificates.brokerKeystore,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': certificates.ca,
    'listener.name.mtls.ssl.client.auth': 'required',
  };
}

export function scramFlags(users: Record<string, string>): string[] {
  return Object.entries(users).flatMap(([name, password]) =>
    ['SCRAM-SHA-256', 'SCRAM-SHA-512'].map(
      (mechanism) => `--add-scram=${mechanism}=[name=${name},password=${password}]`,
    ),
  );
}

/** Kafka's own ids never start with a dash, which would read as a flag. */
export function newClusterId(): string {
  return Buffer.concat([Buffer.of(1), randomBytes(15)]).toString('base64url');
}

export function writeProperties(file: string, properties: Properties): Promise<void> {
  return writeFile(
    file,
    Object.entries(properties).map(([key, value]) => `${key}=${value}\n`),
  );
}
