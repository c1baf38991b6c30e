import { groupBy, unique } from '../../../src/model/collections.ts';
import { isCandidate } from '../../../src/model/finding.ts';
import { dryRunOf, KINDS } from '../../../src/model/kinds.ts';
import type { FindingRow, RemovalFile } from '../../../src/views/shapes.ts';

export interface RemovalList {
  fileName: string;
  csv: string;
  places: string;
  commands: string[];
}

/** A command learns its registry or environment from the list, so each of those has a list of its own. */
export function removalLists(rows: FindingRow[], file: RemovalFile): RemovalList[] {
  const byList = groupBy(rows, ({ kind, clusterId }) => (KINDS[kind].livesOnCluster ? '' : clusterId));
  return [...byList.values()].map((listed) => {
    const csv = file.header + listed.map(({ removal }) => removal?.line).join('');
    // A browser saves a second file of one name under another, and the command would then read the first.
    const fileName = file.name.replace(/\.csv$/, `_${fingerprint(csv)}.csv`);
    const places = unique(listed.map(({ clusterName }) => clusterName)).join(', ');
    return { fileName, csv, places, commands: commandsFor(listed, fileName) };
  });
}

/** One for each place. The command for quiet items takes unused ones too, and the other would refuse the quiet. */
function commandsFor(rows: FindingRow[], fileName: string): string[] {
  return [...groupBy(rows.filter(isCandidate), ({ clusterId }) => clusterId).values()].flatMap((here) => {
    const leading = here.find(({ verdict }) => verdict === 'quiet') ?? here[0];
    return leading ? dryRunOf(leading, fileName) : [];
  });
}

/** FNV-1a, since browsers keep their own digests from pages on plain http. */
function fingerprint(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
