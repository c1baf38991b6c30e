export interface Acl {
  resourceType: string;
  resourceName: string;
  patternType: string;
  /** `User:sa-1`, or `User:*`. */
  principal: string;
  host: string;
  operation: string;
  permission: string;
}

/** A literal `ALLOW` to `READ` a topic, from any host, unless it says otherwise. */
export type AclSpec = Pick<Acl, 'resourceName' | 'principal'> & Partial<Acl>;

function resourceKey(resourceType: string, patternType: string, name: string): string {
  return `${resourceType} ${patternType} ${name}`;
}

function entryKey(acl: Acl): string {
  return `${acl.principal} ${acl.host} ${acl.operation} ${acl.permission}`;
}

/** A cluster's ACLs: a set, indexed by resource. */
export class Acls {
  readonly #byResource = new Map<string, Map<string, Acl>>();
  readonly #prefixLengths = new Set<number>();
  readonly #inForceFrom = new WeakMap<Acl, number>();

  add(spec: AclSpec, inForceFrom = -Infinity): Acl {
    const defaults = {
      resourceType: 'TOPIC',
      patternType: 'LITERAL',
      host: '*',
      operation: 'READ',
      permission: 'ALLOW',
    };
    const acl = { ...defaults, ...spec };
    const key = resourceKey(acl.resourceType, acl.patternType, acl.resourceName);
    this.#byResource.set(key, (this.#byResource.get(key) ?? new Map<string, Acl>()).set(entryKey(acl), acl));
    if (acl.patternType === 'PREFIXED') this.#prefixLengths.add(acl.resourceName.length);
    this.#inForceFrom.set(acl, inForceFrom);
    return acl;
  }

  /** A new ACL takes a while to reach every broker. */
  inForce(acl: Acl, now: number): boolean {
    return (this.#inForceFrom.get(acl) ?? -Infinity) <= now;
  }

  remove(acl: Acl): void {
    this.#byResource.get(resourceKey(acl.resourceType, acl.patternType, acl.resourceName))?.delete(entryKey(acl));
  }

  list(): Acl[] {
    return [...this.#byResource.values()].flatMap((entries) => [...entries.values()]);
  }

  on(resourceType: string, patternType: string, name: string): Acl[] {
    return [...(this.#byResource.get(resourceKey(resourceType, patternType, name))?.values() ?? [])];
  }

  /** The literal, wildcard and prefixed ACLs that apply to one resource. */
  covering(resourceType: string, name: string): Acl[] {
    if (this.#byResource.size === 0) return [];
    const prefixes = [...this.#prefixLengths].filter((length) => length <= name.length);
    return [
      ...[...new Set([name, '*'])].flatMap((literal) => this.on(resourceType, 'LITERAL', literal)),
      ...prefixes.flatMap((length) => this.on(resourceType, 'PREFIXED', name.slice(0, length))),
    ];
  }
}
