import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { REDACTED, redactConfig, redactText } from './redaction.ts';

const redactOne = (key: string, value: string) => redactConfig(new Map([[key, value]])).get(key);

describe('a secret key loses its whole value', () => {
  test.each([
    'connection.password',
    'database.password',
    'kafka.api.key',
    'kafka.api.secret',
    'aws.access.key.id',
    'aws.secret.access.key',
    'awsSecretKey',
    'aws.secret.key.id',
    's3.credentials.provider.sts.aws.secret.key.id',
    'sts.role.external.id',
    'ssl.truststorefile',
    'mq.tls.keystore.location',
    'mqtt.ssl.key.store.file',
    'database.wallet.file',
    'gcs.credentials.path',
    'snowflake.private.key',
    'snowflake.private.key.passphrase',
    'gcs.credentials.config',
    'gcs.credentials.json',
    'keyfile',
    'azblob.account.key',
    'value.converter.basic.auth.user.info',
    'ssl.keystore.key',
    'ssl.key.password',
    'splunk.hec.token',
    'salesforce.password.token',
    'oauth2.client.secret',
    'azure.sas',
    'datadog.apikey',
    'function.key',
    'DB_PASS',
    'jdbc.pwd',
    'proxy.auth',
    'confluent.license',
    'dbpwd',
    'cosmos.masterkey',
    'transforms.hash.salt',
    'http.request.sensitive.parameters',
  ])('%s', (key) => expect(redactOne(key, 'hunter2')).toBe(REDACTED));
});

describe('nothing else is lost', () => {
  test.each([
    ['key.converter', 'org.apache.kafka.connect.storage.StringConverter'],
    ['key.converter.schemas.enable', 'false'],
    ['input.key.format', 'AVRO'],
    ['message.key.columns', 'public.orders:id'],
    ['rabbitmq.routing.key', 'orders.created'],
    ['transforms.key.type', 'org.apache.kafka.connect.transforms.ValueToKey'],
    ['kafka.auth.mode', 'SERVICE_ACCOUNT'],
    ['basic.auth.credentials.source', 'USER_INFO'],
    ['oauth2.token.url', 'https://login.example.com:8443/oauth/token'],
    ['ssl.keystore.location', '/etc/kafka/keystore.jks'],
    ['topics', 'password-resets,auth.tokens'],
    ['topic.prefix', 'secret-santa'],
    ['bypass.mode', 'none'],
    ['database.sslkey', '/etc/pg/client.pk8'],
    ['ssl.keystore.type', 'PKCS12'],
    ['topics', 'a1B2c3D4e5F6g7H8i9J0k1L2m3,orders'],
    ['database.hostname', 'c9x7k2m4q8w1z5v3b6n0.cluster.example.com'],
    ['connector.class', 'io.confluent.connect.azure.datalake.gen2.AzureDataLakeGen2SinkConnector'],
    ['table.name.format', 'CustomerOrderLineItems2024Archive'],
    ['http.api.url', `https://api.example.com/v2/customer-accounts/\${key}?format=json&limit=100`],
    ['query', "SELECT CONCAT(a, 'text'), SHA2(b, 256) FROM t WHERE id = '3f2504e0-4f89-11d3-9a0c-0305e82c3301'"],
    ['database.hostname', 'token-db:5432'],
    ['bootstrap.servers', 'auth:9092,secret:9092'],
    ['connection.url', 'jdbc:postgresql://token-service:5432/app?user=ann@corp&ssl=true'],
    ['connection.url', 'jdbc:sqlserver://db:1433;user=ann@corp;encrypt=true'],
    ['snowflake.topic2table.map', 'tokens:TOKENS,auth:AUTH'],
    ['transforms.mask.renames', 'password:pw_hash'],
    ['connection.password', `\${file:/run/secrets.properties:password}`],
    ['connection.password', '****************'],
    ['connection.password', ''],
    ['query', 'SELECT id, password FROM users WHERE kind = 1'],
  ])('%s = %s', (key, value) => expect(redactOne(key, value)).toBe(value));
});

describe('a secret inside a value goes, and what is around it stays', () => {
  test.each([
    'jdbc:postgresql://db.example.com:5432/shop?password=§',
    'jdbc:mysql://db/shop?user=ann&password=§&useSSL=true',
    'jdbc:sqlserver://db:1433;databaseName=shop;password=§;encrypt=true',
    'jdbc:sqlserver://db;password={§};encrypt=true',
    'jdbc:db2://db:50000/shop:user=ann;password=§;',
    'jdbc:oracle:thin:scott/§@db:1521/shop',
    'jdbc:teradata://db/DATABASE=shop,PASSWORD=§',
    'mongodb+srv://ann:§@cluster0.example.net/shop?w=majority',
    'redis://:§@cache:6379',
    '<wsse:Username>ann</wsse:Username><wsse:Password Type="text">§</wsse:Password>',
    'export --user ann --password § --all',
    'host=db user=ann password=§ dbname=shop',
    'Endpoint=sb://bus.example.net/;SharedAccessKeyName=root;SharedAccessKey=§',
    'DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=§;EndpointSuffix=example.net',
    'https://blob.example.net/c?sv=2024&sig=§',
    'https://fn.example.net/api/run?code=§',
    'https://api.example.com/v1?api_key=§&page=2',
    'https://hooks.slack.com/services/§',
    'org.apache.kafka.common.security.plain.PlainLoginModule required username="ann" password="§";',
    "org.apache.kafka.common.security.plain.PlainLoginModule required username='ann' password='§';",
    'Content-Type:application/json|Authorization:§|Accept:*/*',
    'X-Api-Key: §, Accept: text/plain',
    '{"user": "ann", "client_secret": "§", "scope": "read"}',
    '{"inner": "{\\"password\\": \\"§\\", \\"host\\": \\"db\\"}"}',
    "CREATE CONNECTION c WITH ('type' = 'openai', 'api-key' = '§', 'endpoint' = 'https://api.example.com')",
    "SET 'sql.secrets.openai' = '§'",
    "ALTER USER ann IDENTIFIED BY '§'",
    'https://api.example.com/feed?k=§&page=2',
    'https://api.example.com/token/§/events',
    "WITH ('endpoint' = 'https://api.example.com/feed?ticket=§', 'a' = 'b')",
    "SELECT AES_ENCRYPT(ssn, '§') FROM people WHERE kind = 'adult'",
    "SELECT pgp_sym_decrypt(decode(ssn, 'hex'), '§'), 'after' FROM people",
    "SELECT DecryptByPassPhrase('§', ssn) FROM people",
    "SELECT SHA256(CONCAT(ssn, ':', '§')) FROM people",
    "WITH ('query' = 'SELECT aes_decrypt(ssn, ''§'') FROM people')",
    '-----BEGIN PRIVATE KEY-----§-----END PRIVATE KEY-----',
  ])('%s', (shape) => {
    expect(redactOne('setting', shape.replace('§', 'hunter2'))).toBe(shape.replace('§', REDACTED));
  });

  test.each([
    ['postgres://ann:p@ss/w0rd?x@db:5432/shop', 'postgres://ann:§@db:5432/shop'],
    ['postgres://ann:12345@db/shop', 'postgres://ann:§@db/shop'],
    ['Server=db;Password=two words&more;User=ann', 'Server=db;Password=§;User=ann'],
    ['Password=two words;User=ann', 'Password=§;User=ann'],
    ['Basic YW5uOmh1bnRlcjI=', 'Basic §'],
    ['Server=db; Password=two words; User=ann', 'Server=db; Password=§; User=ann'],
    ['https://db/x?password=a;b,c\'d"e&user=ann', 'https://db/x?password=§&user=ann'],
    ["WITH ('password' = 'it''s; secret', 'a' = 'b')", "WITH ('password' = '§', 'a' = 'b')"],
    ["WITH ('url' = 'jdbc:x://db?password=hunter2', 'a' = 'b')", "WITH ('url' = 'jdbc:x://db?password=§', 'a' = 'b')"],
    ["WITH ('jaas' = 'M required password=''hunter2'';')", "WITH ('jaas' = 'M required password=''§'';')"],
    ['password="a\\"b" user="ann"', 'password="§" user="ann"'],
    ['Authorization: Basic YW5uOmh1bnRlcjI=', 'Authorization: §'],
    ['curl -H "X: Bearer abc.def.ghi"', 'curl -H "X: Bearer §"'],
    ['https://a/login?next=x%26password%3Dhunter2%26b%3Dc', 'https://a/login?next=x%26password%3D§%26b%3Dc'],
  ])('%s', (text, clean) => expect(redactText(text)).toBe(clean.replace('§', REDACTED)));
});

test('a copy of a secret goes from other values, but not from names that happen to equal it', () => {
  const config = new Map([
    ['connection.password', 'postgres'],
    ['connection.user', 'postgres'],
    ['connection.url', 'jdbc:postgresql://db/shop'],
    ['init.command', 'login ann postgres'],
  ]);
  expect([...redactConfig(config).values()]).toEqual([
    REDACTED,
    'postgres',
    'jdbc:postgresql://db/shop',
    `login ann ${REDACTED}`,
  ]);
});

test('a secret in a key goes too', () => {
  expect([...redactConfig(new Map([['route.https://ann:hunter2@host', 'a']])).keys()]).toEqual([
    `route.https://ann:${REDACTED}@host`,
  ]);
});

test('no password survives in a URL or a quoted value', () => {
  const password = fc.stringMatching(/^[a-zA-Z0-9!$%()+,.:=@^_~-]{1,20}$/).map((rest) => `Zq${rest}Xy`);
  fc.assert(
    fc.property(password, (secret) => {
      for (const text of [
        `amqp://u:${secret}@h/v`,
        `jdbc:x://h/d?password=${secret}`,
        `password="${secret}"`,
        `a=b;pwd=${secret};c=d`,
      ]) {
        expect(redactText(text)).not.toMatch(/Zq|Xy/);
      }
    }),
  );
});

test('long runs of near misses are handled', () => {
  for (const piece of [
    '://a:',
    'password',
    'a=',
    "password='",
    'Bearer ',
    'x',
    '-----BEGIN PRIVATE KEY-----',
    'md5(',
    'crypt',
    'https://a/',
    'keystore.file=/a ',
  ]) {
    const text = piece.repeat(2 ** 18 / piece.length);
    expect(redactText(text).slice(0, piece.length)).toBe(piece);
  }
  expect(redactText('eyJ'.repeat(2 ** 16))).toBe(REDACTED);
});

test.each([
  ['https://collector.example.com/receiver/v1/http/§', 'ZaVnC4dhaV39Tn37kP0qLx8'],
  ['https://ingest.example.com/inputs/§/tag/kafka', '3f2504e0-4f89-11d3-9a0c-0305e82c3301'],
  ['https://ingest.example.com/v1/§', 'k3j9x0qpwmzn48vbt7yc'],
  ['data:text/plain;base64,§', 'MIIKzAIBAzCC'],
  ['§', 'q7Rk2LmX9vB4tZ1pWc8N'],
  ['§', '9f86d081884c7d659a2feaa0c55ad015'],
  ['login ann with §', 'wJ4lrXUt9FEMI/K7MdENG/bPx2fiCYz8Qm3aL0Ks'],
])('what looks like a token goes, under any key: %s', (shape, token) => {
  expect(redactOne('setting', shape.replace('§', token))).toBe(shape.replace('§', REDACTED));
});

test('a key that the plugin declares as a password goes, whatever its name', () => {
  const config = new Map([
    ['magic.word', 'please'],
    ['greeting', 'hello'],
  ]);
  expect([...redactConfig(config, new Set(['magic.word'])).values()]).toEqual([REDACTED, 'hello']);
});

test('no key survives as the argument of a cipher, and the SQL around it does', () => {
  fc.assert(
    fc.property(fc.string(), (rest) => {
      const sql = (key: string) => `SELECT AES_ENCRYPT(TRIM(ssn), '${key}') FROM people WHERE kind = 'adult'`;
      expect(redactText(sql(`Zq${rest.replaceAll("'", "''")}Xy`))).toBe(sql(REDACTED));
    }),
  );
});
