import { SettingGroup } from './setting.ts';
import { boolean, choice, commaList, path, scalar, text, url } from './types.ts';

/** Confluent's console shows the address with a `SASL_SSL://` in front. */
export const brokerAddress = scalar('host:port', 'host:port, such as broker1:9092', (value) => {
  const address = value.trim().replace(/^\w+:\/\//, '');
  const port = Number(/^(?:\[[\da-f:.]+\]|[\w.-]+):(\d+)$/i.exec(address)?.[1]);
  return port > 0 && port < 65_536 ? address : undefined;
});

export const saslMechanism = choice('none', 'plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer', 'aws-msk-iam');

const ofOneCluster = true;

export const kafkaSettings = new SettingGroup('Kafka connection', {
  brokers: {
    flag: '--brokers',
    env: ['KAFKA_BROKERS', 'CONFLUENT_BOOTSTRAP_SERVER'],
    yaml: 'kafka.brokers',
    type: commaList(brokerAddress),
    ofOneCluster,
    defaultText: 'from the REST endpoint on Confluent Cloud',
    help: 'Bootstrap brokers.',
  },
  properties: {
    flag: '--command-config',
    env: 'KAFKA_CLIENT_PROPERTIES',
    yaml: 'kafka.client_properties',
    type: path,
    ofOneCluster,
    help: 'A Java client.properties file. The other connection settings override it.',
  },
  sasl: {
    flag: '--sasl',
    env: 'KAFKA_SASL',
    yaml: 'kafka.sasl',
    type: saslMechanism,
    ofOneCluster,
    defaultText: 'scram-sha-512 with a username, plain with a cluster API key, else none',
    help: 'The SASL mechanism.',
  },
  username: {
    flag: '--username',
    env: 'KAFKA_USERNAME',
    yaml: 'kafka.username',
    type: text('name'),
    ofOneCluster,
    help: 'The SASL username, or the OAuth client id.',
  },
  password: {
    flag: '--password',
    env: ['KAFKA_PASSWORD', 'TXN_DISCOVERY_PASSWORD'],
    yaml: 'kafka.password',
    type: text('secret'),
    secret: true,
    ofOneCluster,
    help: 'The SASL password, OAuth client secret or OAuth token. Prefer the variable: others can see flags.',
  },
  tls: {
    flag: '--tls',
    env: 'KAFKA_TLS',
    yaml: 'kafka.tls',
    type: boolean,
    ofOneCluster,
    defaultText: 'true',
    help: 'Use TLS. Turn it off with --tls=false.',
  },
  tlsInsecure: {
    flag: '--tls-insecure',
    yaml: 'kafka.tls_insecure',
    type: boolean,
    default: false,
    ofOneCluster,
    help: "Do not verify the broker's certificate.",
  },
  caCert: {
    flag: '--ca-cert',
    env: 'KAFKA_CA_CERT',
    yaml: 'kafka.ca_cert',
    type: path,
    ofOneCluster,
    help: 'The PEM file of the CA that signed the brokers.',
  },
  tlsCert: {
    flag: '--tls-cert',
    env: 'KAFKA_TLS_CERT',
    yaml: 'kafka.tls_cert',
    type: path,
    ofOneCluster,
    help: 'The client certificate for mTLS, as PEM.',
  },
  tlsKey: {
    flag: '--tls-key',
    env: 'KAFKA_TLS_KEY',
    yaml: 'kafka.tls_key',
    type: path,
    ofOneCluster,
    help: 'Its private key, as PEM.',
  },
  oauthTokenUrl: {
    flag: '--oauth-token-url',
    env: 'KAFKA_OAUTH_TOKEN_URL',
    yaml: 'kafka.oauth_token_url',
    type: url,
    ofOneCluster,
    help: 'Where oauthbearer gets its token. Without it, the password is the token.',
  },
  oauthScope: {
    env: 'KAFKA_OAUTH_SCOPE',
    yaml: 'kafka.oauth_scope',
    type: text(),
    ofOneCluster,
    help: 'The scope to ask for.',
  },
  oauthExtensions: {
    env: 'KAFKA_OAUTH_EXTENSIONS',
    yaml: 'kafka.oauth_extensions',
    type: commaList(text('key=value')),
    ofOneCluster,
    help: 'SASL extensions, such as logicalCluster and identityPoolId.',
  },
  awsRegion: {
    flag: '--aws-region',
    env: ['AWS_REGION', 'AWS_DEFAULT_REGION'],
    yaml: 'kafka.aws_region',
    type: text('region'),
    ofOneCluster,
    defaultText: "from the broker's name",
    help: 'The region, for aws-msk-iam.',
  },
});
