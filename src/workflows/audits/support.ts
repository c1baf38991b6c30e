import { SourceError, UsageError } from '../../model/errors.ts';
import type { Gap } from '../../model/evidence.ts';
import type { AnyFinding } from '../../model/kinds.ts';
import { fileStamp } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import type { Audit } from '../audit.ts';

/** The audit of a service that is not there. */
export function emptyAudit<F extends AnyFinding>(kind: F['kind'], gaps: Gap[]): Audit<F> {
  return { kind, findings: [], gaps, covered: [], files: () => [] };
}

/** For a command whose every source stayed silent: an empty file would read as "nothing found". */
export function failWith(gaps: Gap[]): never {
  const gap = gaps.find(({ cause }) => cause !== 'not_configured') ?? gaps[0];
  if (gap && gap.cause !== 'not_configured') throw new SourceError(gap.cause, gap.detail, gap.nextStep);
  throw new UsageError(gap?.detail ?? 'There is nothing to audit.', gap?.nextStep ?? 'Run `topicwise doctor`.');
}

/** A command about one service is incomplete without any part of it, which for `scan` was optional. */
export function requiring(subject: string, gaps: Gap[]): Gap[] {
  return gaps.map((gap) =>
    gap.subject === subject && gap.cause !== 'not_configured' ? { ...gap, required: true } : gap,
  );
}

/** `unused_schemas_lkc-1_20270102_161023`, with `all` for several places or none. */
export function stampedName(run: Run, base: string, places?: string[]): string {
  const place = places?.length === 1 ? places[0]?.replace(/[^\w.-]/g, '_') : places && 'all';
  return [base, place, fileStamp(run.startedAt)].filter(Boolean).join('_');
}
