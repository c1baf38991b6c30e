const MASK = '[secret]';

// Masking a password such as "a" or "test" everywhere would garble topic names and messages.
const SHORTEST_MASKED_SECRET = 6;

const knownSecrets = new Set<string>();

/** Remembers a secret, in each spelling that a service could echo, so that `scrub` can hide it. */
export function registerSecret(secret: string): void {
  if (secret.length < SHORTEST_MASKED_SECRET) return;
  knownSecrets.add(secret);
  knownSecrets.add(encodeURIComponent(secret));
  knownSecrets.add(JSON.stringify(secret).slice(1, -1));
  knownSecrets.add(Buffer.from(secret).toString('base64'));
}

/** For messages and logs. Never apply it to names or data, which must stay exact. */
export function scrub(text: string): string {
  const longestFirst = [...knownSecrets].sort((a, b) => b.length - a.length);
  return longestFirst.reduce((clean, secret) => clean.replaceAll(secret, MASK), text);
}
