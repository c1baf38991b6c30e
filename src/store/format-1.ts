import type { Assessment } from '../model/assessment.ts';
import type { Finding } from '../model/finding.ts';
import type { StoredWavePlan } from '../model/waves.ts';

/** How documents of workspace format 1 are read. Those that are not converted here have the same shape in format 2. */

const NO_PROOF = 'An earlier version of Topicwise judged that, without proof that it lasted for a whole cycle.';

/** In format 1, `unused` meant only that no check had objected. */
export function findingsFromFormat1<T extends { findings: Finding[] }>(stored: T): T {
  const detail = `${NO_PROOF} Run \`topicwise scan\` to judge it again.`;
  const quiet = (finding: Finding): Finding => ({
    ...finding,
    verdict: 'quiet',
    reason: `${finding.reason} ${detail}`,
    checks: [...finding.checks, { name: 'proof', outcome: 'unproven', detail }],
  });
  return { ...stored, findings: stored.findings.map((one) => (one.verdict === 'unused' ? quiet(one) : one)) };
}

function onlyQuiet(command: string): string {
  return `The topics that count as unused here were only quiet. ${NO_PROOF} Run \`topicwise migrate ${command}\` again.`;
}

export function wavePlanFromFormat1(plan: StoredWavePlan): StoredWavePlan {
  if (!plan.leftBehind.some(({ kind }) => kind === 'unused')) return plan;
  return { ...plan, unresolved: [...plan.unresolved, onlyQuiet('waves')] };
}

export function assessmentFromFormat1(assessment: Assessment): Assessment {
  return assessment.unusedTopicCount
    ? { ...assessment, notes: [...assessment.notes, onlyQuiet('assess')] }
    : assessment;
}
