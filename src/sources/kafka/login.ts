import { createSecureContext, type ConnectionOptions as TlsOptions } from 'node:tls';
import type { SASLOptions } from '@platformatic/kafka';
import { z } from 'zod';
import { messageOf, SourceError, systemCodeOf } from '../../model/errors.ts';
import type { SaslAccess, TlsAccess } from '../../model/kafka-access.ts';
import { registerSecret, scrub } from '../../model/secrets.ts';
import type { HttpPool } from '../http/pool.ts';

const tokenReply = z.object({ access_token: z.string(), expires_in: z.coerce.number().default(60) });

interface Token {
  value: string;
  /** Milliseconds since 1970. */
  expiresAt: number;
}

const PASSWORD_MECHANISMS = {
  plain: 'PLAIN',
  'scram-sha-256': 'SCRAM-SHA-256',
  'scram-sha-512': 'SCRAM-SHA-512',
} as const;

export function tlsOptionsFor({ insecure, ...files }: TlsAccess): TlsOptions {
  try {
    return { secureContext: createSecureContext(files), rejectUnauthorized: !insecure };
  } catch (error) {
    throw new SourceError(
      'failed',
      `The client certificate or key cannot be used: ${scrub(messageOf(error))}.`,
      'Give a matching certificate and key as PEM files, or a PKCS #12 keystore with its password.',
    );
  }
}

export function saslOptionsFor(sasl: SaslAccess, http: HttpPool | undefined): SASLOptions {
  if ('username' in sasl) {
    registerSecret(sasl.password);
    return { mechanism: PASSWORD_MECHANISMS[sasl.mechanism], username: sasl.username, password: sasl.password };
  }
  return {
    mechanism: 'OAUTHBEARER',
    token: reused(() => obtainToken(sasl, http)),
    oauthBearerExtensions: 'extensions' in sasl ? sasl.extensions : {},
    // A broker rejects a token with a successful reply that holds a JSON status (RFC 7628, section 3.2.2).
    authBytesValidator: (reply, done) => done(reply.includes('"status"') ? new Error('Token rejected') : null, reply),
  };
}

/**
 * All sockets share a token for the first half of its life. The library logs in again at four fifths of a session,
 * and by then has to be given a new one.
 */
function reused(obtain: () => Promise<Token>): () => Promise<string> {
  let current: Promise<string> | undefined;
  let renewAt = 0;

  async function renew(): Promise<string> {
    renewAt = Number.POSITIVE_INFINITY;
    try {
      const { value, expiresAt } = await obtain();
      registerSecret(value);
      renewAt = (Date.now() + expiresAt) / 2;
      return value;
    } catch (error) {
      renewAt = 0;
      throw error;
    }
  }

  return () => {
    if (!current || Date.now() >= renewAt) current = renew();
    return current;
  };
}

async function obtainToken(
  sasl: Exclude<SaslAccess, { username: string }>,
  http: HttpPool | undefined,
): Promise<Token> {
  if (sasl.mechanism === 'aws-msk-iam') return signMskToken(sasl.region);
  if ('token' in sasl) return { value: sasl.token, expiresAt: Number.POSITIVE_INFINITY };
  if (!http) throw new Error('OAuth client credentials need the http option');
  return requestToken(sasl, http);
}

async function requestToken(sasl: Extract<SaslAccess, { tokenUrl: string }>, http: HttpPool): Promise<Token> {
  const { tokenUrl, clientId, clientSecret, scope } = sasl;
  const { origin, pathname, searchParams } = new URL(tokenUrl);
  const endpoint = http.reader({
    name: 'The OAuth token endpoint',
    url: origin,
    credentials: { key: clientId, secret: clientSecret },
    urlSetting: 'KAFKA_OAUTH_TOKEN_URL',
    credentialSettings: 'KAFKA_USERNAME and KAFKA_PASSWORD, which hold the client id and secret',
    whenDenied: 'Allow this client the client_credentials grant, and check KAFKA_OAUTH_SCOPE.',
  });
  const reply = await endpoint.query(pathname, {
    query: Object.fromEntries(searchParams),
    form: { grant_type: 'client_credentials', ...(scope === undefined ? {} : { scope }) },
    schema: tokenReply,
  });
  return { value: reply.access_token, expiresAt: Date.now() + reply.expires_in * 1000 };
}

async function signMskToken(region: string): Promise<Token> {
  try {
    const { generateAuthToken } = await import('aws-msk-iam-sasl-signer-js');
    const { token, expiryTime } = await generateAuthToken({ region });
    return { value: token, expiresAt: expiryTime };
  } catch (error) {
    if (systemCodeOf(error)?.endsWith('MODULE_NOT_FOUND')) {
      throw new SourceError(
        'not_configured',
        'MSK IAM needs the optional package aws-msk-iam-sasl-signer-js.',
        'Install it beside Topicwise with: npm install -g aws-msk-iam-sasl-signer-js',
      );
    }
    throw new SourceError(
      'denied',
      `No MSK IAM token could be signed: ${scrub(messageOf(error))}.`,
      'Provide AWS credentials, such as AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
    );
  }
}
