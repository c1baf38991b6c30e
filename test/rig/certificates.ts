import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder, runProgram } from './cache.ts';

/** Paths of PEM files. The client's principal is `User:CN=client`. */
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
}

const NEW_KEY = 'req -x509 -days 3650 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256';
const SIGNED = '-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE';

const OPENSSL_COMMANDS = [
  `${NEW_KEY} -subj /CN=test-ca -keyout ca.key -out ca.pem`,
  `${NEW_KEY} -subj /CN=other-ca -keyout other-ca.key -out other-ca.pem`,
  `${NEW_KEY} -subj /CN=broker -keyout broker.key -out broker.pem ${SIGNED} -addext subjectAltName=IP:127.0.0.1`,
  `${NEW_KEY} -subj /CN=client -keyout client.key -out client.pem ${SIGNED}`,
  'pkcs12 -export -inkey client.key -in client.pem -out client.p12 -passout pass:keystore-secret',
];

export async function ensureCertificates(): Promise<Certificates> {
  const folder = await cachedFolder('certificates', OPENSSL_COMMANDS, async (draft) => {
    for (const command of OPENSSL_COMMANDS) await runProgram('openssl', command.split(' '), draft);
    const parts = await Promise.all(['broker.key', 'broker.pem'].map((name) => readFile(join(draft, name))));
    await writeFile(join(draft, 'broker-keystore.pem'), parts);
  });
  return {
    ca: join(folder, 'ca.pem'),
    otherCa: join(folder, 'other-ca.pem'),
    brokerKeystore: join(folder, 'broker-keystore.pem'),
    clientCert: join(folder, 'client.pem'),
    clientKey: join(folder, 'client.key'),
    clientPkcs12: join(folder, 'client.p12'),
  };
}
