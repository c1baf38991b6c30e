import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { systemCodeOf, TopicwiseError } from '../model/errors.ts';

export const WORKSPACE_FORMAT = 2;

// Fields that a later release adds are kept as they are, like whole entries that this one does not know.
const entry = z.looseObject({
  /** Relative to the workspace's data folder. */
  file: z.string().regex(/^\w[\w.-]*$/),
  writtenAt: z.number(),
  /** What its owner wants to know without opening it. */
  meta: z.unknown().optional(),
  /** Set on a file that was written in an earlier format. Its reader converts it, until it is next replaced. */
  format: z.number().optional(),
});

const manifest = z.looseObject({
  format: z.literal([1, WORKSPACE_FORMAT]),
  /** Rises with each commit, so that a reader can tell that something changed. */
  revision: z.number(),
  entries: z.record(z.string(), entry),
  /** Files that a reader of an earlier revision may still have in hand, with the time that each was replaced. */
  retired: z.record(z.string(), z.number()),
});

export type Manifest = z.infer<typeof manifest>;

/** A run looks at the manifest far more often than it changes. Nobody may alter a manifest that was read. */
let lastRead: { text: string; manifest: Manifest } | undefined;

export async function readManifest(path: string): Promise<Manifest> {
  let text: string;
  try {
    text = await readFile(path, 'utf8');
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return { format: WORKSPACE_FORMAT, revision: 0, entries: {}, retired: {} };
    throw error;
  }
  if (lastRead?.text !== text) lastRead = { text, manifest: parseManifest(text, path) };
  return lastRead.manifest;
}

function parseManifest(text: string, path: string): Manifest {
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  const format = z.object({ format: z.number() }).safeParse(content).data?.format ?? 0;
  if (format > WORKSPACE_FORMAT) {
    throw new TopicwiseError(
      `${path} is in workspace format ${format}, and this version of Topicwise reads up to format ${WORKSPACE_FORMAT}.`,
      'Upgrade Topicwise, or set TOPICWISE_HOME to another folder. The workspace was not touched.',
    );
  }
  const parsed = manifest.safeParse(content);
  if (parsed.success) {
    if (format < WORKSPACE_FORMAT) for (const one of Object.values(parsed.data.entries)) one.format = format;
    return parsed.data;
  }
  throw new TopicwiseError(
    `${path} is damaged, or is not a Topicwise manifest.`,
    'Restore it from a backup, or set TOPICWISE_HOME to another folder. The workspace was not touched.',
  );
}
