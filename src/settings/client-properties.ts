import { messageOf, UsageError } from '../model/errors.ts';
import type { TlsAccess } from '../model/kafka-access.ts';
import { registerSecret } from '../model/secrets.ts';
import { pemOf, readKeystore, readPem, readTruststore } from './certificates.ts';
import { JavaProperties } from './java-properties.ts';
import { brokerAddress, type kafkaSettings, saslMechanism } from './kafka.ts';
import type { SettingType, ValuesOf } from './setting.ts';
import type { Environment } from './settings.ts';
import { choice, commaList, text } from './types.ts';

type KafkaValues = ValuesOf<typeof kafkaSettings>;

export interface ClientProperties {
  values: Partial<KafkaValues>;
  tls: Partial<TlsAccess>;
  /** Keys that would change how a Java client connects, and that have no effect here. */
  unsupported: string[];
}

const securityProtocol = choice('PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL');
const JAAS_OPTION = /([\w.]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]+))/g;

const CONNECTION_KEY = /^(ssl|sasl|security|enable\.ssl)\./;
/** A store's type shows in its bytes, and the timing of logins does not decide whether they succeed. */
const HARMLESS_KEY =
  /^ssl\.(key|trust)store\.type$|^sasl\.login\.(refresh|retry|connect|read)\.|^sasl\.oauthbearer\.method$/;
/** The handlers whose work we do ourselves: Kafka's for client credentials, and Amazon's. */
const KNOWN_HANDLER = /\.(OAuthBearerLogin|IAMOAuthBearerLogin|IAMClient)CallbackHandler$/;
const KNOWN_JAAS_OPTION = /^(username|password|clientId|clientSecret|scope|extension_.*|awsDebugCreds)$/;

/** Reads the connection from a Java client's properties, or from librdkafka's spelling of them. */
export async function loadClientProperties(path: string, env: Environment): Promise<ClientProperties> {
  const properties = new JavaProperties(path, env);
  const get = (key: string): string | undefined => properties.get(key);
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
    get('sasl.oauthbearer.client.credentials.client.secret') ??
    get('sasl.oauthbearer.client.secret');
  if (password !== undefined) registerSecret(password);

  const protocol = parse('security.protocol', securityProtocol) ?? 'PLAINTEXT';
  if (!protocol.startsWith('SASL') && password !== undefined) {
    throw new UsageError(
      `${path} has SASL credentials, but its security.protocol is ${protocol}.`,
      'Set security.protocol=SASL_SSL.',
    );
  }
  const mechanism = (get('sasl.mechanism') ?? get('sasl.mechanisms'))?.replaceAll('_', '-');
  if (protocol.startsWith('SASL') && mechanism === undefined) {
    throw new UsageError(
      `${path} has no sasl.mechanism. To Java that means Kerberos (GSSAPI), which is not supported.`,
      'Set sasl.mechanism to PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER.',
    );
  }
  const sasl = protocol.startsWith('SASL') ? parse('sasl.mechanism', saslMechanism, mechanism) : 'none';
  const handlers = ['sasl.login.callback.handler.class', 'sasl.client.callback.handler.class'];
  const usesMskSigner = handlers.some((key) => get(key)?.includes('IAMOAuthBearer'));
  const usesTls = protocol.endsWith('SSL');
  const values: ClientProperties['values'] = {
    brokers: parse('bootstrap.servers', commaList(brokerAddress)),
    tls: usesTls,
    sasl: usesMskSigner ? 'aws-msk-iam' : sasl,
    username:
      jaas.get('username') ??
      jaas.get('clientId') ??
      get('sasl.username') ??
      get('sasl.oauthbearer.client.credentials.client.id') ??
      get('sasl.oauthbearer.client.id'),
    password,
    oauthTokenUrl: get('sasl.oauthbearer.token.endpoint.url'),
    oauthScope: jaas.get('scope') ?? get('sasl.oauthbearer.scope'),
    oauthExtensions: [
      ...[...jaas]
        .filter(([key]) => key.startsWith('extension_'))
        .map(([key, value]) => `${key.slice('extension_'.length)}=${value}`),
      ...(parse('sasl.oauthbearer.extensions', commaList(text())) ?? []),
    ],
  };
  const tls = await tlsOf(properties);
  const unsupported = [
    ...properties.unasked().filter((key) => CONNECTION_KEY.test(key) && !HARMLESS_KEY.test(key)),
    ...handlers.filter((key) => get(key) && !KNOWN_HANDLER.test(get(key) ?? '')),
    ...[...jaas.keys()].filter((key) => !KNOWN_JAAS_OPTION.test(key)).map((key) => `${key} of sasl.jaas.config`),
  ];
  return { values, tls, unsupported };
}

export function jaasOptions(config: string): Map<string, string> {
  return new Map(
    [...config.matchAll(JAAS_OPTION)].map(([, key = '', doubleQuoted, singleQuoted, bare = '']) => [
      key,
      (doubleQuoted ?? singleQuoted)?.replace(/\\(.)/g, '$1') ?? bare,
    ]),
  );
}

async function tlsOf(properties: JavaProperties): Promise<ClientProperties['tls']> {
  const secret = (key: string): string | undefined => {
    const value = properties.get(key);
    if (value !== undefined) registerSecret(value);
    return value;
  };
  const pem = (inlineKeys: string[], fileKey: string): Buffer | undefined => {
    const [inline, path] = [inlineKeys.find((key) => properties.get(key)), properties.fileAt(fileKey)];
    if (inline) return pemOf(properties.get(inline) ?? '', `${inline} in ${properties.path}`);
    return path === undefined ? undefined : readPem(path, fileKey);
  };
  const [truststore, keystore] = ['ssl.truststore.location', 'ssl.keystore.location'].map((key) =>
    properties.fileAt(key),
  );
  const [trustPassword, storePassword, keyPassword] = [
    'ssl.truststore.password',
    'ssl.keystore.password',
    'ssl.key.password',
  ].map(secret);
  const identification = 'ssl.endpoint.identification.algorithm';
  const skipsHostName = properties.has(identification) && (properties.get(identification) ?? 'none') === 'none';
  return {
    ca: truststore
      ? await readTruststore(truststore, trustPassword)
      : pem(['ssl.truststore.certificates', 'ssl.ca.pem'], 'ssl.ca.location'),
    ...(keystore
      ? await readKeystore(keystore, storePassword, keyPassword)
      : {
          cert: pem(['ssl.keystore.certificate.chain', 'ssl.certificate.pem'], 'ssl.certificate.location'),
          key: pem(['ssl.keystore.key', 'ssl.key.pem'], 'ssl.key.location'),
          passphrase: keyPassword,
        }),
    ...(skipsHostName && { skipsHostName }),
    ...(properties.get('enable.ssl.certificate.verification') === 'false' && { insecure: true }),
    ...versionsOf(properties),
  };
}

/** Node speaks TLS 1.2 and 1.3, so all that a file can do is to rule one of them out. */
function versionsOf(properties: JavaProperties): Pick<TlsAccess, 'minVersion' | 'maxVersion'> {
  const [enabled, newest] = [properties.get('ssl.enabled.protocols'), properties.get('ssl.protocol')];
  if (newest === 'TLSv1.2' || enabled?.includes('TLSv1.3') === false) return { maxVersion: 'TLSv1.2' };
  return enabled?.includes('TLSv1.2') === false ? { minVersion: 'TLSv1.3' } : {};
}
