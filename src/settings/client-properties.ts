import { dirname, resolve } from 'node:path';
import { getProperties } from 'properties-file';
import { messageOf, UsageError } from '../model/errors.ts';
import type { TlsAccess } from '../model/kafka-access.ts';
import { registerSecret } from '../model/secrets.ts';
import { brokerAddress, type kafkaSettings, saslMechanism } from './kafka.ts';
import type { SettingType, ValuesOf } from './setting.ts';
import { choice, commaList } from './types.ts';
import { readUserFile, readUserText } from './user-file.ts';

type KafkaValues = ValuesOf<typeof kafkaSettings>;

export interface ClientProperties {
  values: Partial<KafkaValues>;
  certificates: Omit<TlsAccess, 'insecure'>;
}

const securityProtocol = choice('PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL');
const JAAS_OPTION = /([\w.]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))/g;

/** Reads the connection from a Java client's properties, or from librdkafka's spelling of them. */
export function loadClientProperties(path: string): ClientProperties {
  const properties = new Map(Object.entries(getProperties(readUserText(path, 'the client properties', 2 ** 20))));
  const get = (key: string): string | undefined => properties.get(key)?.trim() || undefined;
  const parse = <T>(key: string, type: SettingType<T>, raw = get(key)): T | undefined => {
    try {
      return raw === undefined ? undefined : type.parse(raw);
    } catch (error) {
      throw new UsageError(`${key} in ${path} is "${raw}": ${messageOf(error)}.`, 'Correct it and run again.');
    }
  };
  const jaas = jaasOptions(get('sasl.jaas.config') ?? '');
  const password =
    jaas.get('password') ??
    jaas.get('clientSecret') ??
    get('sasl.password') ??
    get('sasl.oauthbearer.client.credentials.client.secret');
  if (password !== undefined) registerSecret(password);

  const protocol = parse('security.protocol', securityProtocol) ?? 'PLAINTEXT';
  if (!protocol.startsWith('SASL') && password !== undefined) {
    throw new UsageError(
      `${path} has SASL credentials, but its security.protocol is ${protocol}.`,
      'Set security.protocol=SASL_SSL.',
    );
  }
  // Java's default mechanism is Kerberos, which is refused here by name.
  const mechanism = (get('sasl.mechanism') ?? get('sasl.mechanisms') ?? 'GSSAPI').replaceAll('_', '-');
  const sasl = protocol.startsWith('SASL') ? parse('sasl.mechanism', saslMechanism, mechanism) : 'none';
  const usesMskSigner = get('sasl.login.callback.handler.class')?.includes('IAMOAuthBearer');
  return {
    values: {
      brokers: parse('bootstrap.servers', commaList(brokerAddress)),
      tls: protocol.endsWith('SSL'),
      sasl: usesMskSigner ? 'aws-msk-iam' : sasl,
      username:
        jaas.get('username') ??
        jaas.get('clientId') ??
        get('sasl.username') ??
        get('sasl.oauthbearer.client.credentials.client.id'),
      password,
      oauthTokenUrl: get('sasl.oauthbearer.token.endpoint.url'),
      oauthScope: jaas.get('scope') ?? get('sasl.oauthbearer.scope'),
      oauthExtensions: [...jaas]
        .filter(([key]) => key.startsWith('extension_'))
        .map(([key, value]) => `${key.slice('extension_'.length)}=${value}`),
    },
    certificates: certificatesOf(get, path),
  };
}

export function jaasOptions(config: string): Map<string, string> {
  return new Map(
    [...config.matchAll(JAAS_OPTION)].map(([, key = '', doubleQuoted, singleQuoted, bare = '']) => [
      key,
      (doubleQuoted ?? singleQuoted)?.replace(/\\(.)/g, '$1') ?? bare,
    ]),
  );
}

function certificatesOf(get: (key: string) => string | undefined, path: string): ClientProperties['certificates'] {
  const file = (key: string): Buffer | undefined => {
    const location = get(key);
    return location === undefined ? undefined : readUserFile(resolve(dirname(path), location), key);
  };
  const inline = (key: string): Buffer | undefined => {
    // A properties file joins continued lines, but PEM needs its markers on lines of their own.
    const pem = get(key)?.replace(/\s*(-----(?:BEGIN|END) [A-Z ]+-----)\s*/g, '\n$1\n');
    return pem === undefined ? undefined : Buffer.from(pem);
  };
  const isPem = (store: Buffer): boolean => store.includes('-----BEGIN');

  const truststore = file('ssl.truststore.location');
  if (truststore && !isPem(truststore)) {
    throw new UsageError(
      `The truststore that ${path} names is not PEM, and Node cannot read Java's formats.`,
      'Convert it with `keytool -list -rfc -keystore FILE > ca.pem`, then set ssl.truststore.type=PEM and its location.',
    );
  }
  const keystore = file('ssl.keystore.location');
  if (keystore?.subarray(0, 4).toString('hex') === 'feedfeed') {
    throw new UsageError(
      `The keystore that ${path} names is in JKS format, which Node cannot read.`,
      'Convert it with `keytool -importkeystore -srckeystore FILE -destkeystore client.p12 -deststoretype PKCS12`.',
    );
  }
  const pemKeystore = keystore && isPem(keystore) ? keystore : undefined;
  const pfx = pemKeystore ? undefined : keystore;
  const passphrase = (pfx && get('ssl.keystore.password')) ?? get('ssl.key.password');
  if (passphrase !== undefined) registerSecret(passphrase);
  return {
    ca: truststore ?? inline('ssl.truststore.certificates') ?? file('ssl.ca.location'),
    cert: pemKeystore ?? inline('ssl.keystore.certificate.chain') ?? file('ssl.certificate.location'),
    key: pemKeystore ?? inline('ssl.keystore.key') ?? file('ssl.key.location'),
    pfx,
    passphrase,
  };
}
