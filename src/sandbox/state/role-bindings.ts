import type { World } from './world.ts';

export interface Grant {
  role: string;
  /** A trailing `*` makes it a prefix. */
  crn: string;
}

export interface RoleBinding extends Grant {
  id: string;
  /** `User:sa-1`. */
  principal: string;
}

export class RoleBindings {
  readonly #byId = new Map<string, RoleBinding>();
  readonly #byPrincipal = new Map<string, Set<RoleBinding>>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  add(spec: Omit<RoleBinding, 'id'>): RoleBinding {
    const binding = { ...spec, id: this.#world.nextId('rb') };
    this.#byId.set(binding.id, binding);
    this.#byPrincipal.set(
      spec.principal,
      (this.#byPrincipal.get(spec.principal) ?? new Set<RoleBinding>()).add(binding),
    );
    return binding;
  }

  remove(binding: RoleBinding): void {
    this.#byId.delete(binding.id);
    this.#byPrincipal.get(binding.principal)?.delete(binding);
  }

  get(id: string): RoleBinding | undefined {
    return this.#byId.get(id);
  }

  of(principal: string): RoleBinding[] {
    return [...(this.#byPrincipal.get(principal) ?? [])];
  }

  list(): RoleBinding[] {
    return [...this.#byId.values()];
  }
}
