/** Where the specs are wrong or lag the service: the departure, and why it is right all the same. */
const EXCEPTIONS: [RegExp, string][] = [
  [/costs: reply\/data\/\* must have required property 'unit'/, 'Real credit lines have no unit.'],
  [
    /^GET \/endpoint\/v1\/endpoints: no such operation/,
    'The folder of specs has none for this API, so it is unchecked.',
  ],
  [/role-bindings\/\{id\}: reply must have required property 'errors'/, 'See replies/role-binding-gone.json.'],
  [/\/query: status 400 /, 'The spec leaves out the refusal of a bad query, such as one with an invalid label.'],
  [/\/query: reply must match exactly one schema in oneOf/, 'An empty reply fits both the flat and the grouped form.'],
  [/consumer-groups\/\{consumer_group_id\}.*: status 404 /, 'The spec leaves out the answer for an unknown group.'],
  [/^DELETE \/config\/\{subject\}: reply must be string/, 'The open-source registry returns the whole config.'],
  [/connectors\?.*: query parameter expand must be equal/, "The spec's own path joins the values with commas."],
  [
    /connectors.* required property 'kafka\.api\.(key|secret)'/,
    'A connector that runs as a service account has no key.',
  ],
  [/statements.* required property 'statement_name'/, 'No such field is defined, and the sample replies have none.'],
  [/^PUT .*\{statement_name\}: status 409 /, "Confluent's own CLI retries a stop on this conflict."],
  [
    /^PATCH .*\{statement_name\}: request\/\*/,
    'The spec writes operations in capitals, where JSON Patch has lower case.',
  ],
];

export function unexplained(departures: string[]): string[] {
  return departures.filter((departure) => !EXCEPTIONS.some(([pattern]) => pattern.test(departure)));
}

/** By default the sandbox also gives what has been seen from the service, and what its specs forbid. */
export const AS_SPECIFIED = { emptyListsAreNull: false, connectorTypeUnknown: false };
