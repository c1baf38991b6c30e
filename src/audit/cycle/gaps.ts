import { type Gap, isFailureCause } from '../../model/evidence.ts';

/** A source that failed leaves a finding `unknown`. One that is not configured, or withheld, leaves it `quiet`. */
export function outcomeOfGap({ cause }: Pick<Gap, 'cause'>): 'missing' | 'unchecked' {
  return isFailureCause(cause) ? 'missing' : 'unchecked';
}
