import type { Evidence } from '../../model/evidence.ts';
import { type SchemaVersion, topicOfSubject } from '../../model/schema.ts';
import { collector, type Run } from '../../run/run.ts';
import { listSubjects, listVersions, withDetails } from '../../sources/registry/schemas.ts';
import { attemptConfigured } from '../side-sources.ts';
import type { Registry } from './registries.ts';

/** Every version in every context, soft-deleted ones included: the one bulk read that all schema audits share. */
export const collectSchemas = collector(
  (run, registry: Registry): Promise<Evidence<SchemaVersion[]>> =>
    attemptConfigured(() => listVersions(registry.api, run.log)),
);

export const collectSubjects = collector(
  (_run, registry: Registry): Promise<Evidence<string[]>> => attemptConfigured(() => listSubjects(registry.api)),
);

/** Where the bulk call left every time out, asks for the wanted versions one by one, if that gives more. */
export async function withRegistrationTimes(
  run: Run,
  { api }: Registry,
  versions: SchemaVersion[],
  isWanted: (subject: string) => boolean,
): Promise<SchemaVersion[]> {
  if (versions.some(({ registeredAt }) => registeredAt !== undefined)) return versions;
  const wanted = new Set(versions.filter(({ subject }) => topicOfSubject(subject) && isWanted(subject)));
  const [newest] = [...wanted].sort((a, b) => b.id - a.id);
  if (!newest || (await withDetails(api, newest)).registeredAt === undefined) return versions;
  let done = 0;
  return Promise.all(
    versions.map(async (version) => {
      if (!wanted.has(version)) return version;
      const dated = await withDetails(api, version);
      run.log.progress('Schema versions dated', ++done, wanted.size);
      return dated;
    }),
  );
}
