import { compareText, groupBy, unique } from '../../model/collections.ts';
import { type SchemaVersion, splitSubject, topicOfSubject } from '../../model/schema.ts';

const PREVIEW_LENGTH = 200;

/** `reuse`: one schema under several subjects. `across_contexts`: normal too. `collision`: two schemas in one context. */
export type OverlapKind = 'reuse' | 'across_contexts' | 'collision';

/** One of the versions that share an id. */
export interface SchemaOverlap {
  registryId: string;
  schemaId: number;
  subject: string;
  context: string;
  version: number;
  subjectKind: 'key' | 'value' | undefined;
  schemaType: string;
  softDeleted: boolean;
  preview: string;
  /** Whether every version with this id has the same type and text. */
  contentMatches: boolean;
  kind: OverlapKind;
  reason: string;
}

const REASONS: Record<OverlapKind, string> = {
  reuse: 'The same schema is registered more than once, and keeps its id. This is expected.',
  across_contexts:
    'The id means different schemas in different contexts. This is normal, since each context counts its own ids. It matters only to a tool that ignores contexts.',
  collision: 'The id means different schemas within one context. Records with this id may be decoded wrongly.',
};

export function findOverlaps(registryId: string, versions: SchemaVersion[]): SchemaOverlap[] {
  const shared = [...groupBy(versions, ({ id }) => id).values()].filter((same) => same.length > 1);
  return shared
    .flatMap((same) => {
      const kind = kindOf(same);
      return same.map((one) => ({
        registryId,
        schemaId: one.id,
        subject: one.subject,
        context: splitSubject(one.subject).context,
        version: one.version,
        subjectKind: topicOfSubject(one.subject)?.kind,
        schemaType: one.schemaType,
        softDeleted: one.softDeleted,
        preview: one.definition.slice(0, PREVIEW_LENGTH),
        contentMatches: kind === 'reuse',
        kind,
        reason: REASONS[kind],
      }));
    })
    .sort((a, b) => a.schemaId - b.schemaId || compareText(a.subject, b.subject) || a.version - b.version);
}

function kindOf(same: SchemaVersion[]): OverlapKind {
  if (agree(same)) return 'reuse';
  const byContext = groupBy(same, ({ subject }) => splitSubject(subject).context);
  return [...byContext.values()].every(agree) ? 'across_contexts' : 'collision';
}

function agree(versions: SchemaVersion[]): boolean {
  return unique(versions.map(({ schemaType, definition }) => `${schemaType} ${definition}`)).length === 1;
}
