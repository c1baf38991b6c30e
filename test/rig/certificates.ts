import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { toPem } from 'jks-js';
import { cachedFolder, runProgram } from './cache.ts';

/** Paths of files, which are PEM unless their name says otherwise. The client's principal is `User:CN=client`. */
export interface Certificates {
  ca: string;
  /** A CA that signed nothing. */
  otherCa: string;
  /** The broker's key and certificate together, valid for 127.0.0.1 only. */
  brokerKeystore: string;
  clientCert: string;
  clientKey: string;
  /** The client's key and certificate as PKCS #12, with the password `keystore-secret`. */
  clientPkcs12: string;
  /** The same with the ciphers that keytool used until JDK 11. */
  clientOldPkcs12: string;
  /** The same as JKS, where the key has a password of its own, `key-secret`. */
  clientJks: string;
  /** The CA, with the password `keystore-secret`. */
  truststoreJks: string;
  truststorePkcs12: string;
}

const ALL = '-keystore all.jks -storetype JKS -keypass keystore-secret';
const NEW_KEY = `-genkeypair ${ALL} -keyalg EC -groupname secp256r1 -startdate -1d -validity 3650`;
const COPY_CLIENT =
  '-importkeystore -srckeystore all.jks -srcstorepass keystore-secret -srcalias client -srckeypass keystore-secret';

/** The JDK's own tool, so that the stores are those that Kafka's users have, and the tests need no OpenSSL. */
const KEYTOOL_COMMANDS = [
  `${NEW_KEY} -alias ca -dname CN=test-ca -ext bc:c`,
  `${NEW_KEY} -alias other-ca -dname CN=other-ca -ext bc:c`,
  `${NEW_KEY} -alias broker -dname CN=broker -signer ca -ext san=ip:127.0.0.1`,
  `-genkeypair ${ALL} -keyalg RSA -keysize 2048 -startdate -1d -validity 3650 -alias client -dname CN=client -signer ca`,
  '-exportcert -keystore all.jks -alias ca -rfc -file ca.pem',
  `${COPY_CLIENT} -destkeystore client.p12 -deststoretype PKCS12`,
  `${COPY_CLIENT} -destkeystore client-old.p12 -deststoretype PKCS12 -J-Dkeystore.pkcs12.legacy`,
  `${COPY_CLIENT} -destkeystore client.jks -deststoretype JKS -destkeypass key-secret`,
  '-importcert -alias ca -file ca.pem -keystore trust.jks -storetype JKS',
  '-importcert -alias ca -file ca.pem -keystore trust.p12 -storetype PKCS12',
].map((command) => `${command} -storepass keystore-secret -noprompt -J-XX:TieredStopAtLevel=1`);

export async function ensureCertificates(): Promise<Certificates> {
  const folder = await cachedFolder('certificates', KEYTOOL_COMMANDS, async (draft) => {
    for (const command of KEYTOOL_COMMANDS) await runProgram('keytool', command.split(' '), draft);
    // keytool exports no key.
    const { broker, client, 'other-ca': other } = toPem(await readFile(join(draft, 'all.jks')), 'keystore-secret');
    const files = {
      'other-ca.pem': other?.cert,
      'broker-keystore.pem': `${broker?.key}${broker?.cert}`,
      'client.pem': client?.cert,
      'client.key': client?.key,
    };
    for (const [name, text = ''] of Object.entries(files)) await writeFile(join(draft, name), text);
  });
  return {
    ca: join(folder, 'ca.pem'),
    otherCa: join(folder, 'other-ca.pem'),
    brokerKeystore: join(folder, 'broker-keystore.pem'),
    clientCert: join(folder, 'client.pem'),
    clientKey: join(folder, 'client.key'),
    clientPkcs12: join(folder, 'client.p12'),
    clientOldPkcs12: join(folder, 'client-old.p12'),
    clientJks: join(folder, 'client.jks'),
    truststoreJks: join(folder, 'trust.jks'),
    truststorePkcs12: join(folder, 'trust.p12'),
  };
}
