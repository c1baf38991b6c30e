import { type GapCause, SourceError } from './errors.ts';

export interface Measured<T> {
  measured: true;
  value: T;
}

export interface NotMeasured {
  measured: false;
  cause: GapCause;
  /** What went wrong, as a sentence. */
  detail: string;
  /** What the user can do about it, as a sentence. */
  nextStep: string;
}

/** A figure, or the cause of its absence. Unknown is never zero. */
export type Evidence<T> = Measured<T> | NotMeasured;

/** Something that a run could not see. A required gap makes the run partial (exit code 3). */
export interface Gap {
  /** What is missing, in a word or two: `lag`, `traffic`, `connectors`. */
  subject: string;
  clusterId: string | undefined;
  required: boolean;
  cause: GapCause;
  detail: string;
  nextStep: string;
}

export function measured<T>(value: T): Measured<T> {
  return { measured: true, value };
}

export function notMeasured(cause: GapCause, detail: string, nextStep: string): NotMeasured {
  return { measured: false, cause, detail, nextStep };
}

/** Turns a source's failure into missing evidence. Anything else is a bug or a usage error, and is thrown on. */
export async function attempt<T>(read: () => Promise<T>): Promise<Evidence<T>> {
  try {
    return measured(await read());
  } catch (error) {
    if (error instanceof SourceError) return notMeasured(error.gapCause, error.message, error.nextStep);
    throw error;
  }
}

/** The value, for callers that cannot go on without it. */
export function demand<T>(evidence: Evidence<T>): T {
  if (evidence.measured) return evidence.value;
  throw new SourceError(evidence.cause, evidence.detail, evidence.nextStep);
}

export function valueIfMeasured<T>(evidence: Evidence<T> | undefined): T | undefined {
  return evidence?.measured ? evidence.value : undefined;
}

export function mapEvidence<T, U>(evidence: Evidence<T>, change: (value: T) => U): Evidence<U> {
  return evidence.measured ? measured(change(evidence.value)) : evidence;
}

/** The source should have answered, and did not, as opposed to being absent or withheld. */
export function isFailureCause(cause: GapCause): boolean {
  return cause === 'failed' || cause === 'cut_off';
}

export function isFailure(
  evidence: Evidence<unknown> | undefined,
): evidence is NotMeasured & { cause: 'failed' | 'cut_off' } {
  return evidence?.measured === false && isFailureCause(evidence.cause);
}

/** No gap for measured evidence, else one, so that callers can spread the result into a list. */
export function gapsOf(
  evidence: Evidence<unknown>,
  about: { subject: string; clusterId?: string; required: boolean },
): Gap[] {
  if (evidence.measured) return [];
  const { cause, detail, nextStep } = evidence;
  return [{ subject: about.subject, clusterId: about.clusterId, required: about.required, cause, detail, nextStep }];
}

/** Several audits can miss the same thing. It is required if any of them needs it. */
export function distinctGaps(gaps: Gap[]): Gap[] {
  const byKey = new Map<string, Gap>();
  for (const gap of gaps) {
    const key = JSON.stringify([gap.subject, gap.clusterId, gap.nextStep]);
    if (!byKey.get(key)?.required) byKey.set(key, gap);
  }
  return [...byKey.values()];
}
