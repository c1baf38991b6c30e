/** How a setting's raw value (text from a flag or variable, or a YAML node) becomes a typed one. */
export interface SettingType<T> {
  /** Shown in help: `--out <path>`. */
  placeholder: string;
  /** On the command line: no value, one, one per repeat of the flag, or several after one flag. */
  arity: 'switch' | 'one' | 'repeat' | 'variadic';
  /** Throws an error whose message says what was expected, as in "expected true or false". */
  parse(raw: unknown): T;
}

/** A setting is declared once. Flags, help, the reference page and the check of YAML keys all come from this. */
export interface Setting<T> {
  help: string;
  type: SettingType<T>;
  flag?: string;
  /** The first variable that is set wins. */
  env?: string | string[];
  /** A dotted path. Each can also stand in an entry of `clusters:`, for that cluster alone. */
  yaml?: string;
  default?: T;
  /** The default in words, where it is computed or would read badly. */
  defaultText?: string;
  /** Never shown, and scrubbed from messages. */
  secret?: boolean;
  /** Its flag and variable describe a single cluster, so they do not reach the other clusters of the file. */
  ofOneCluster?: boolean;
}

export type SettingFields = Record<string, Setting<unknown>>;

type ValueOf<S> = S extends { type: SettingType<infer T> }
  ? S extends { default: unknown }
    ? T
    : T | undefined
  : never;

export class SettingGroup<Fields extends SettingFields = SettingFields> {
  readonly title: string;
  readonly fields: Fields;

  /** The title heads the group in `--help` and in the reference. */
  constructor(title: string, fields: Fields) {
    this.title = title;
    this.fields = fields;
  }
}

/** The typed values of a group: `ValuesOf<typeof httpSettings>`. */
export type ValuesOf<Group extends SettingGroup> = { [Name in keyof Group['fields']]: ValueOf<Group['fields'][Name]> };

export function variablesOf(setting: Setting<unknown>): string[] {
  return [setting.env ?? []].flat();
}
