import { AuthenticationError, NetworkError, ResponseError } from '@platformatic/kafka';
import { messageOf, SourceError, systemCodeOf } from '../../model/errors.ts';
import type { KafkaAccess } from '../../model/kafka-access.ts';
import { scrub } from '../../model/secrets.ts';
import { CONNECTION_LOST } from './refusals.ts';

/** What was seen while a connection failed to come up. */
export interface Symptoms {
  address: string;
  access: KafkaAccess;
  timeoutMs: number;
  error: unknown;
  /** The first bytes received, if they were no Kafka reply. */
  foreignReply: Buffer | undefined;
}

const CHECK_ADDRESS = "Check --brokers, and that the brokers' advertised addresses can be reached from this machine.";
const TLS_RECORD_TYPES = [0x14, 0x15, 0x16, 0x17];

/** One message, with the next step, for a connection that could not be opened. */
export function diagnose(symptoms: Symptoms): SourceError {
  const causes = causesOf(symptoms.error);
  return (
    causes.find((cause) => cause instanceof SourceError) ??
    wrongService(symptoms) ??
    tlsFault(symptoms, causes) ??
    saslFault(symptoms, causes) ??
    networkFault(symptoms, causes)
  );
}

export function isTimeout(error: unknown): boolean {
  return /timed out/.test(messageOf(error));
}

function causesOf(error: unknown): Error[] {
  if (!(error instanceof Error)) return [];
  const inner: unknown[] = error instanceof AggregateError ? error.errors : [];
  return [error, ...[error.cause, ...inner].flatMap(causesOf)];
}

function wrongService({ address, foreignReply }: Symptoms): SourceError | undefined {
  if (!foreignReply) return undefined;
  if (TLS_RECORD_TYPES.includes(foreignReply.readUInt8(0)) && foreignReply[1] === 0x03) {
    const nextStep = 'Turn TLS on with --tls, or use a plaintext port.';
    return new SourceError('failed', `${address} expects TLS, but TLS is turned off.`, nextStep);
  }
  const service = foreignReply.toString('latin1') === 'HTTP' ? 'an HTTP server' : 'some other service';
  const nextStep = 'Give --brokers the bootstrap address (often port 9092), not a REST endpoint.';
  return new SourceError('failed', `${address} is ${service}, not a Kafka broker.`, nextStep);
}

function tlsFault({ address, access }: Symptoms, causes: Error[]): SourceError | undefined {
  if (!access.tls) return undefined;
  const find = (pattern: RegExp): Error | undefined =>
    causes.find((cause) => pattern.test(`${systemCodeOf(cause)} ${cause.message}`));
  if (find(/ERR_TLS_CERT_ALTNAME_INVALID/)) {
    const nextStep = "Use a host name that the broker's certificate lists.";
    return new SourceError('failed', `The certificate of ${address} is for another host name.`, nextStep);
  }
  if (find(/ALERT_(BAD_CERTIFICATE|CERTIFICATE_|UNKNOWN_CA)/)) {
    const problem = access.tls.cert || access.tls.pfx ? 'did not accept the' : 'requires a';
    const nextStep = 'Give a certificate that the broker trusts, with --tls-cert and --tls-key.';
    return new SourceError('denied', `${address} ${problem} client certificate.`, nextStep);
  }
  if (find(/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/)) {
    const nextStep = "Renew the broker's certificate, or correct this machine's clock.";
    return new SourceError('failed', `The certificate of ${address} is not valid at this date.`, nextStep);
  }
  const untrusted = find(/^(\w*SELF_SIGNED_CERT|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_(UNTRUSTED|SIGNATURE))/);
  if (untrusted) {
    const message = `The certificate of ${address} is not trusted: ${untrusted.message}.`;
    return new SourceError('failed', message, 'Give the certificate of the CA that signed it, with --ca-cert.');
  }
  if (!find(/before secure TLS connection|WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/)) return undefined;
  const nextStep = 'For a plaintext port, add --tls=false. Otherwise check the port.';
  return new SourceError('failed', `${address} did not answer the TLS handshake.`, nextStep, { code: CONNECTION_LOST });
}

function saslFault({ address, access: { sasl } }: Symptoms, causes: Error[]): SourceError | undefined {
  if (!sasl) return undefined;
  const reply: { errorCode?: number; mechanisms?: string[] } | undefined = causes.find(
    (cause) => cause instanceof ResponseError,
  )?.response;
  if (reply?.mechanisms?.length === 0) {
    const nextStep = 'Use --sasl none and give no user name, or use the SASL port.';
    return new SourceError('failed', `${address} does not use SASL on this port.`, nextStep);
  }
  if (reply?.mechanisms) {
    const offered = reply.mechanisms.join(', ').toLowerCase();
    const message = `${address} does not offer SASL ${sasl.mechanism}. It offers ${offered}.`;
    return new SourceError('failed', message, 'Choose one of those with --sasl.');
  }
  // The library calls it a failed login also when the connection merely broke during one.
  if (causes.some((cause) => cause instanceof NetworkError)) return undefined;
  if (!reply && !causes.some((cause) => cause instanceof AuthenticationError)) return undefined;
  if ('username' in sasl) {
    const nextStep = `Check the user name and password, and that they were made for ${sasl.mechanism} on this cluster.`;
    return new SourceError('denied', `${address} rejected the user name or password.`, nextStep);
  }
  const nextStep =
    sasl.mechanism === 'aws-msk-iam'
      ? 'Check the region, and that the AWS identity has kafka-cluster:Connect on this cluster.'
      : 'Check that the token has not expired, and its audience, scope and extensions.';
  return new SourceError('denied', `${address} rejected the token.`, nextStep);
}

function networkFault({ address, timeoutMs }: Symptoms, causes: Error[]): SourceError {
  const codes = causes.map(systemCodeOf);
  if (codes.includes('ENOTFOUND') || codes.includes('EAI_AGAIN')) {
    return new SourceError('failed', `The host name in ${address} could not be resolved.`, CHECK_ADDRESS);
  }
  if (causes.some(isTimeout)) {
    return new SourceError('failed', `${address} did not answer within ${timeoutMs / 1000} s.`, CHECK_ADDRESS);
  }
  const message = codes.includes('ECONNREFUSED')
    ? `${address} refused the connection: nothing is listening on that port.`
    : `The connection to ${address} broke off before it was ready (${scrub(messageOf(causes.at(-1)))}).`;
  return new SourceError('failed', message, CHECK_ADDRESS, { code: CONNECTION_LOST });
}
