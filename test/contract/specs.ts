import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { parse } from 'yaml';
import type { LoggedRequest } from '../../src/sandbox/index.ts';

export function specsFolder(): string {
  const folder = process.env.SPECS_DIR;
  if (folder && existsSync(join(folder, 'kafka-rest.yaml'))) return folder;
  throw new Error(
    `${folder ? `${folder} holds no kafka-rest.yaml` : 'No folder of specs was named'}. ` +
      'Run `npm run test:contract -- DIR`; docs/sandbox.md says what DIR must hold.',
  );
}

/** The spec that describes a path. The first match wins. */
const SPEC_BY_PATH: [RegExp, string][] = [
  [/^\/billing\//, 'billing'],
  [/^\/v2\/metrics\//, 'metrics'],
  [/^\/kafka\//, 'kafka-rest'],
  [/^\/catalog\//, 'stream-catalog'],
  [/^\/connect\//, 'connect'],
  [/^\/sql\//, 'flink-sql'],
  [/^\/fcpm\//, 'flink-compute-pools'],
  [/^\/iam\/v2\/role-bindings/, 'role-bindings'],
  [/^\/iam\/v2\/api-keys/, 'api-keys'],
  [/^\/iam\//, 'iam'],
  [/^\/org\//, 'org'],
  [/^\/cmk\//, 'cmk'],
  [/^\/srcm\//, 'srcm'],
  [/^\/tableflow\//, 'tableflow'],
  [/^/, 'schema-registry'],
];

/** Drops what only people read, which is most of a spec, and the `nullable` that JSON Schema has no place for. */
function toJsonSchema(node, insideProperties = false) {
  if (Array.isArray(node)) return node.map((item) => toJsonSchema(item));
  if (node === null || typeof node !== 'object') return node;
  const kept = Object.entries(node).filter(
    ([key]) => insideProperties || !/^(examples?|discriminator|x-.*)$/.test(key),
  );
  const schema = Object.fromEntries(
    kept.map(([key, value]) => [key, toJsonSchema(value, !insideProperties && key === 'properties')]),
  );
  if (insideProperties || !('nullable' in schema) || schema.type) return schema;
  const { nullable, ...rest } = schema;
  return nullable ? { anyOf: [rest, { type: 'null' }] } : rest;
}

class Spec {
  readonly #document;
  readonly #ajv = new Ajv({
    strict: false,
    allErrors: true,
    logger: false,
    validateSchema: false,
    inlineRefs: false,
    unicodeRegExp: false,
  });
  readonly #validators = new Map();

  constructor(name: string) {
    const text = readFileSync(join(specsFolder(), `${name}.yaml`), 'utf8');
    const document = toJsonSchema(parse(text, { maxAliasCount: -1, uniqueKeys: false }));
    this.#document = JSON.parse(JSON.stringify(document).replaceAll('"$ref":"#', '"$ref":"spec#'));
    addFormats(this.#ajv).addSchema({ components: this.#document.components }, 'spec');
  }

  resolve(node) {
    if (!node?.$ref) return node;
    const [, ...keys] = node.$ref.split('/');
    return this.resolve(keys.reduce((parent, key) => parent[key], this.#document));
  }

  /** The operation with the fewest parameters in its path, so that `/topics/-/configs` beats `/topics/{name}/configs`. */
  operationFor({ method, path, query }: LoggedRequest) {
    const wanted = query.has('expand') ? `${path}?expand=info,status,id` : path;
    const fits = (template: string) =>
      new RegExp(`^${template.replace('?', '\\?').replace(/\{[^}]+\}/g, '[^/?]+')}$`).test(wanted);
    const [template] = Object.keys(this.#document.paths)
      .filter((candidate) => this.#document.paths[candidate][method.toLowerCase()] && fits(candidate))
      .sort((first, second) => first.split('{').length - second.split('{').length);
    if (!template) return undefined;
    const item = this.#document.paths[template];
    const operation = item[method.toLowerCase()];
    const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])].map((parameter) =>
      this.resolve(parameter),
    );
    return { ...operation, name: `${method} ${template}`, parameters };
  }

  problemsWith(value: unknown, schema: object, where: string): string[] {
    const validate = this.#validators.get(schema) ?? this.#ajv.compile(schema);
    this.#validators.set(schema, validate);
    if (validate(value)) return [];
    return validate.errors.map(
      ({ instancePath, message }) => `${where}${instancePath.replace(/\/\d+/g, '/*')} ${message}`,
    );
  }
}

const specs = new Map<string, Spec>();

function specFor(path: string): Spec {
  const [, name = ''] = SPEC_BY_PATH.find(([pattern]) => pattern.test(path)) ?? [];
  const spec = specs.get(name) ?? new Spec(name);
  specs.set(name, spec);
  return spec;
}

function queryProblems(spec: Spec, operation, query: URLSearchParams): string[] {
  const declared = operation.parameters.filter((parameter) => parameter.in === 'query');
  const missing = declared.filter(({ name, required }) => required && !query.has(name));
  const wrong = [...new Set(query.keys())].flatMap((name) => {
    const schema = declared.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`query parameter ${name} is not in the spec`];
    const { type } = spec.resolve(schema);
    const text = query.get(name) ?? '';
    const value =
      type === 'array' ? query.getAll(name) : type === 'integer' || type === 'boolean' ? JSON.parse(text) : text;
    return spec.problemsWith(value, schema, `query parameter ${name}`);
  });
  return [...missing.map(({ name }) => `query parameter ${name} is missing`), ...wrong];
}

function bodyProblems(spec: Spec, operation, { body, headers }: LoggedRequest): string[] {
  const { content = {}, required = false } = spec.resolve(operation.requestBody) ?? {};
  if (!body) return required ? ['the request has no body'] : [];
  const type = headers?.['content-type']?.split(';')[0] ?? '';
  if (!content[type]) return [`request content type ${type} is not in the spec`];
  return spec.problemsWith(JSON.parse(body), content[type].schema, 'request');
}

function replyProblems(spec: Spec, operation, { status, reply }: LoggedRequest): string[] {
  const response = spec.resolve(operation.responses[String(status)]);
  if (!response) return [`status ${status} is not in the spec`];
  const [, { schema } = {}] = Object.entries(response.content ?? {}).find(([type]) => type.includes('json')) ?? [];
  if (!schema || reply?.startsWith('<html>')) return [];
  return reply ? spec.problemsWith(JSON.parse(reply), schema, 'reply') : ['the reply has no body'];
}

/** Every way in which logged requests and their replies depart from the specs, each as `METHOD /path: problem`. */
export function departuresIn(requests: LoggedRequest[]): string[] {
  const departures = requests.flatMap((request) => {
    const spec = specFor(request.path);
    const operation = spec.operationFor(request);
    if (!operation) return `${request.method} ${request.route ?? request.path}: no such operation in the spec`;
    const problems = [
      ...queryProblems(spec, operation, request.query),
      ...bodyProblems(spec, operation, request),
      ...replyProblems(spec, operation, request),
    ];
    return problems.map((problem) => `${operation.name}: ${problem}`);
  });
  return [...new Set(departures)];
}
