import { ENVIRONMENT_ADMINS } from '../../access.ts';
import { json, type Reply } from '../../http/reply.ts';
import type { Call, Handler } from '../../http/service.ts';
import type { Environment } from '../../state/environment.ts';
import { uuidOf } from '../../state/random.ts';
import { contentOf, joinSubject, type Registry, type SchemaVersion, splitSubject } from '../../state/registry.ts';

/** A request to one environment's registry or catalog. */
export interface RegistryCall extends Call {
  environment: Environment;
  registry: Registry;
}

export type RegistryRoutes = Record<string, (call: RegistryCall) => Reply>;

export function onRegistry(routes: RegistryRoutes): Record<string, Handler> {
  const withRegistry = (call: Call): RegistryCall => {
    const environment = call.org.environments.find(({ registry }) => registry?.id === call.caller.key.resource);
    if (!environment?.registry) throw call.refuse(401, 'Unauthorized');
    return { ...call, environment, registry: environment.registry };
  };
  return Object.fromEntries(
    Object.entries(routes).map(([route, handler]) => [route, (call: Call) => handler(withRegistry(call))]),
  );
}

const OWNERS = [...ENVIRONMENT_ADMINS, 'ResourceOwner'];
const WRITERS = [...OWNERS, 'DataSteward', 'DeveloperWrite'];
const ROLES = { read: [...WRITERS, 'DeveloperRead', 'DataDiscovery'], write: WRITERS, manage: OWNERS };

export function mayUse(call: RegistryCall, access: keyof typeof ROLES, subject: string): boolean {
  return call.caller.has(ROLES[access], `${call.registry.crn}/subject=${subject}`);
}

/** The subject in the path, once the caller is known to have that access to it. */
export function subjectOf(call: RegistryCall, access: keyof typeof ROLES): string {
  const { context, name } = splitSubject(call.param('subject'));
  const subject = joinSubject(context, name);
  if (!mayUse(call, access, subject)) throw call.refuse(40301, `User is denied operation on Subject: ${subject}`);
  return subject;
}

export function flag(call: Call, name: string): boolean {
  return call.query.get(name) === 'true';
}

export function versionsOf(call: RegistryCall, subject: string, withDeleted: boolean): SchemaVersion[] {
  const versions = call.registry.subjects.get(subject)?.filter(({ deleted }) => withDeleted || !deleted) ?? [];
  if (versions.length === 0) throw call.refuse(40401, `Subject '${subject}' not found.`);
  return versions;
}

export function versionOf(call: RegistryCall, subject: string, withDeleted: boolean): SchemaVersion {
  const named = call.param('version');
  const latest = named === 'latest' || named === '-1';
  if (!latest && !/^[1-9]\d*$/.test(named))
    throw call.refuse(42202, `The specified version '${named}' is not a valid version id.`);
  const versions = versionsOf(call, subject, withDeleted);
  const version = latest ? versions.at(-1) : versions.find((each) => each.version === Number(named));
  if (!version) throw call.refuse(40402, `Version ${named} not found.`);
  return version;
}

export function renderVersion(call: RegistryCall, version: SchemaVersion, reply: 'single' | 'bulk'): object {
  const { subject, id, schemaType, references, metadata, ruleSet, schema } = version;
  const where = call.quirks.schemaTimestamps;
  const asked = call.headers['confluent-accept-unknown-properties'] === 'true';
  const newerFields = asked && (where === 'everywhere' || (where === 'single-version' && reply === 'single'));
  return {
    subject,
    version: version.version,
    id,
    schemaType: schemaType === 'AVRO' ? undefined : schemaType,
    references: references.length > 0 ? references : undefined,
    metadata,
    ruleSet,
    schema,
    ...(newerFields && { guid: uuidOf(contentOf(version)), ts: version.createdAt, deleted: version.deleted }),
  };
}

export function singleVersion(call: RegistryCall, version: SchemaVersion): Reply {
  return json(renderVersion(call, version, 'single'));
}

/** A subject's own mode or config, else its context's, else the whole registry's. */
export function inherited<Value>(settings: Map<string, Value>, subject: string): Value | undefined {
  return settings.get(subject) ?? settings.get(joinSubject(splitSubject(subject).context, '')) ?? settings.get('');
}
