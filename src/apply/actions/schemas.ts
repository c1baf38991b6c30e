import type { SavedSchema } from '../../model/change.ts';
import { groupBy, unique } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import type { Standing } from '../../model/plan.ts';
import { type SchemaVersion, versionName } from '../../model/schema.ts';
import type { HttpReader } from '../../sources/http/reader.ts';
import { readSubject } from '../../sources/registry/schemas.ts';
import { readSubjectConfig, readSubjectMode } from '../../sources/registry/subject-settings.ts';
import { deleteVersion, importVersion, setSubjectConfig, setSubjectMode } from '../../sources/registry/writes.ts';
import { registryAt, type Target } from '../target.ts';
import { type Action, type Actions, doneIf, type Problem, SINGLE_CALLS, sendEach } from './action.ts';

const NOT_PERMITTED = 42205;

type Changes = { schema: SavedSchema }[];

async function liveVersions(api: HttpReader, changes: Changes): Promise<(SchemaVersion | undefined)[]> {
  const subjects = unique(changes.map(({ schema }) => schema.subject));
  const versions = (await Promise.all(subjects.map((subject) => readSubject(api, subject)))).flat();
  const byName = new Map(versions.map((version) => [versionName(version), version]));
  return changes.map(({ schema }) => byName.get(versionName(schema)));
}

function deletion(permanent: boolean): Action<Changes[number]> {
  return {
    batchSize: SINGLE_CALLS,
    async send(target, changes) {
      const { api } = await registryAt(target);
      return sendEach(changes, ({ schema }) => deleteVersion(api, schema, permanent));
    },
    async inspect(target, changes) {
      const live = await liveVersions((await registryAt(target)).api, changes);
      return changes.map(({ schema }, index) => {
        const version = live[index];
        return doneIf(version?.id !== schema.id || (version.softDeleted && !permanent));
      });
    },
  };
}

/**
 * Registering a version again in the usual way would make it the subject's latest, with a new number and perhaps
 * a new id. Import mode keeps both, but turns producers' registrations away, so it is left again whatever happens.
 */
async function restoreSubject(api: HttpReader, subject: string, schemas: SavedSchema[]): Promise<void> {
  const [{ subjectMode, subjectConfig } = { subjectMode: undefined, subjectConfig: undefined }] = schemas;
  const live = await readSubject(api, subject);
  const mode = await readSubjectMode(api, subject);
  const isEmptied = live.every(({ softDeleted }) => softDeleted);
  // Import mode that stands already was left by an attempt that was killed.
  const modeAfter = mode === 'IMPORT' || (isEmptied && mode === undefined) ? subjectMode : mode;
  try {
    if (mode !== 'IMPORT') await setSubjectMode(api, subject, 'IMPORT').catch(explainNoImport);
    if (isEmptied && subjectConfig && !(await readSubjectConfig(api, subject)))
      await setSubjectConfig(api, subject, subjectConfig);
    for (const schema of schemas.toSorted((a, b) => a.version - b.version)) {
      const now = live.find(({ version }) => version === schema.version);
      if (!now || (now.softDeleted && !schema.softDeleted)) await importVersion(api, schema);
      if (schema.softDeleted && !now?.softDeleted) await deleteVersion(api, schema, false);
    }
  } finally {
    if ((await readSubjectMode(api, subject)) === 'IMPORT') await setSubjectMode(api, subject, modeAfter);
  }
}

function explainNoImport(error: unknown): never {
  if (!(error instanceof SourceError) || error.code !== NOT_PERMITTED) throw error;
  throw new SourceError(
    'denied',
    'It could not be restored with its id, because the registry does not allow import mode.',
    "Allow mode changes and run undo again. The schema's text is in the journal.",
  );
}

async function restore(target: Target, changes: Changes): Promise<Problem[]> {
  const { api } = await registryAt(target);
  const bySubject = [
    ...groupBy(
      changes.map(({ schema }) => schema),
      ({ subject }) => subject,
    ),
  ];
  const problems = await sendEach(bySubject, ([subject, schemas]) => restoreSubject(api, subject, schemas));
  const problemBySubject = new Map(bySubject.map(([subject], index) => [subject, problems[index]]));
  return changes.map(({ schema }) => asUnknownOutcome(problemBySubject.get(schema.subject)));
}

/** A restore is several writes, so one that failed may have done a part. */
function asUnknownOutcome(problem: Problem): Problem {
  if (!(problem instanceof SourceError) || problem.gapCause === 'denied') return problem;
  return new SourceError(problem.gapCause, problem.message, problem.nextStep, { outcomeUnknown: true });
}

async function restoreStandings(target: Target, changes: Changes): Promise<Standing[]> {
  const { api } = await registryAt(target);
  const live = await liveVersions(api, changes);
  const subjects = unique(changes.map(({ schema }) => schema.subject));
  const modes = new Map(
    await Promise.all(subjects.map(async (one) => [one, await readSubjectMode(api, one)] as const)),
  );
  return changes.map(({ schema }, index): Standing => {
    const version = live[index];
    if (version && version.id !== schema.id) return { conflict: `${versionName(schema)} now holds another schema.` };
    const isLeftImporting = modes.get(schema.subject) === 'IMPORT' && schema.subjectMode !== 'IMPORT';
    return doneIf(version !== undefined && (schema.softDeleted || !version.softDeleted) && !isLeftImporting);
  });
}

export const schemaActions: Actions<'soft-delete-schema' | 'hard-delete-schema' | 'restore-schema'> = {
  'soft-delete-schema': deletion(false),
  'hard-delete-schema': deletion(true),
  'restore-schema': { batchSize: SINGLE_CALLS, send: restore, inspect: restoreStandings },
};
