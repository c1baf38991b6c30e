import type { ReactNode } from 'react';
import { formatMoney } from '../../../src/model/money.ts';
import type { RuleProposal } from '../../../src/model/owner-sources.ts';
import { Section } from '../components/layout.tsx';

export function TeamProposal({ proposal: { amount, yaml } }: { proposal: RuleProposal }): ReactNode {
  return (
    <Section
      title={`Rules that would claim ${formatMoney(amount)} of this`}
      note="They match nothing that has an owner."
    >
      <p>
        Paste them at the end of the list under <code>teams:</code> in <code>topicwise.yaml</code>. Correct the teams,
        which are only taken from the names.
      </p>
      <pre className="notice quiet" style={{ whiteSpace: 'pre-wrap' }}>
        {yaml}
      </pre>
    </Section>
  );
}
