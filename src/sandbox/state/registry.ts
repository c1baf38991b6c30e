import type { Age, World } from './world.ts';

export interface SchemaReference {
  name: string;
  subject: string;
  version: number;
}

export interface SchemaSpec extends Age {
  /** By default an Avro record that no other version shares. */
  schema?: string;
  schemaType?: string;
  id?: number;
  version?: number;
  references?: SchemaReference[];
  metadata?: unknown;
  ruleSet?: unknown;
  /** Soft-deleted. */
  deleted?: boolean;
}

export interface SchemaVersion {
  /** `:.ctx:name` outside the default context. */
  subject: string;
  version: number;
  id: number;
  schema: string;
  schemaType: string;
  references: SchemaReference[];
  metadata: unknown;
  ruleSet: unknown;
  createdAt: number;
  deleted: boolean;
}

/** The Stream Catalog's own state. Entities are keyed by `type qualifiedName`. */
export interface Catalog {
  tagDefinitions: Map<string, { name: string }>;
  metadataDefinitions: Map<string, { name: string; attributeDefs: { name: string; isOptional?: boolean }[] }>;
  /** Keyed as the tags are: `kafka_topic lsrc-1:lkc-1:orders`. */
  owners: Map<string, string>;
  tags: Map<string, Set<string>>;
  metadata: Map<string, Map<string, Record<string, unknown>>>;
}

/** `.` is the default context. */
export function splitSubject(subject: string): { context: string; name: string } {
  const [, context = '.', name = subject] = /^:(\.[^:]*):(.*)$/s.exec(subject) ?? [];
  return { context, name };
}

export function joinSubject(context: string, name: string): string {
  return context === '.' ? name : `:${context}:${name}`;
}

/** A reference that names no context means the referrer's own. */
export function referencedSubject(referrer: string, reference: SchemaReference): string {
  const { context, name } = splitSubject(reference.subject);
  return joinSubject(name === reference.subject ? splitSubject(referrer).context : context, name);
}

export function contentOf(spec: SchemaSpec): string {
  const { schemaType = 'AVRO', schema, references = [], metadata = null, ruleSet = null } = spec;
  return JSON.stringify([schemaType, schema, references, metadata, ruleSet]);
}

function sampleSchema(subject: string, version: number): string {
  const fields = [{ name: `field_${version}`, type: ['null', 'string'], default: null }];
  return JSON.stringify({ type: 'record', name: `R_${subject.replace(/\W/g, '_')}`, fields });
}

class Index {
  readonly #entries = new Map<string, Set<SchemaVersion>>();

  get(key: string): SchemaVersion[] {
    return [...(this.#entries.get(key) ?? [])];
  }

  put(key: string, version: SchemaVersion, present: boolean): void {
    const entries = this.#entries.get(key) ?? new Set();
    if (present) entries.add(version);
    else entries.delete(version);
    this.#entries.set(key, entries);
  }
}

const FIRST_ID = 100_001;

export class Registry {
  /** Each subject's versions in order, soft-deleted ones included. Change them through the methods. */
  readonly subjects = new Map<string, SchemaVersion[]>();
  /** By subject; the empty name is the whole registry. */
  readonly modes = new Map<string, string>([['', 'READWRITE']]);
  readonly configs = new Map<string, Record<string, unknown>>([['', { compatibilityLevel: 'BACKWARD' }]]);
  readonly catalog: Catalog = {
    tagDefinitions: new Map(),
    metadataDefinitions: new Map(),
    owners: new Map(),
    tags: new Map(),
    metadata: new Map(),
  };
  readonly crn: string;
  maxSchemas = 20_000;
  #sorted: SchemaVersion[] | undefined;
  readonly #byId = new Index();
  readonly #byContent = new Index();
  readonly #referrers = new Index();
  readonly #nextIds = new Map<string, number>();
  readonly #world: World;

  constructor(
    world: World,
    environment: { crn: string },
    readonly id: string,
  ) {
    this.#world = world;
    this.crn = `${environment.crn}/schema-registry=${id}`;
  }

  /** Registers the subject's next version. Identical schemas in one context share an id. */
  addSchema(subject: string, spec: SchemaSpec = {}): SchemaVersion {
    const versions = this.subjects.get(subject) ?? [];
    const { context } = splitSubject(subject);
    const version = spec.version ?? (versions.at(-1)?.version ?? 0) + 1;
    const schema = spec.schema ?? sampleSchema(subject, version);
    const nextId = this.#nextIds.get(context) ?? FIRST_ID;
    const id = spec.id ?? this.#byContent.get(context + contentOf({ ...spec, schema }))[0]?.id ?? nextId;
    this.#nextIds.set(context, Math.max(nextId, id + 1));
    const { schemaType = 'AVRO', references = [], metadata, ruleSet, deleted = false } = spec;
    const createdAt = this.#world.birthOf(spec);
    const added = { subject, version, id, schema, schemaType, references, metadata, ruleSet, createdAt, deleted };
    versions.push(added);
    versions.sort((first, second) => first.version - second.version);
    this.subjects.set(subject, versions);
    this.#index(added, true);
    return added;
  }

  /** One version for each age in days, oldest first. */
  addSubject(subject: string, agesInDays: number[] = [400]): SchemaVersion[] {
    return agesInDays.map((ageDays) => this.addSchema(subject, { ageDays }));
  }

  removeForGood(version: SchemaVersion): void {
    const rest = this.subjects.get(version.subject)?.filter((other) => other !== version) ?? [];
    if (rest.length > 0) this.subjects.set(version.subject, rest);
    else this.subjects.delete(version.subject);
    this.#index(version, false);
  }

  /** Every version, by subject and then by number. */
  versions(): SchemaVersion[] {
    this.#sorted ??= [...this.subjects.keys()].sort().flatMap((subject) => this.subjects.get(subject) ?? []);
    return this.#sorted;
  }

  withId(context: string, id: number): SchemaVersion[] {
    return this.#byId.get(`${context}:${id}`);
  }

  referrersOf({ subject, version }: SchemaVersion): SchemaVersion[] {
    return this.#referrers.get(`${subject}:${version}`);
  }

  #index(version: SchemaVersion, present: boolean): void {
    const { context } = splitSubject(version.subject);
    this.#sorted = undefined;
    this.#byId.put(`${context}:${version.id}`, version, present);
    this.#byContent.put(context + contentOf(version), version, present);
    for (const reference of version.references) {
      this.#referrers.put(`${referencedSubject(version.subject, reference)}:${reference.version}`, version, present);
    }
  }
}
