/** A folder imports only from the floors below it. docs/architecture.md has the picture. */
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const inSrc = (folders) => `^src/(${folders})/`;

const RULES = 'audit|cost|retire|migrate';
const OUTSIDE = 'sources|store';
const FLOOR_3 = 'collect|apply|report';
const TOP = 'cli|server';
const WRITE_CLIENTS = '^src/sources/(http/writer\\.ts|.*/writes/|.*writes\\.ts)';

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid(
      'floor-1',
      { path: inSrc('model|settings') },
      { path: inSrc(`${RULES}|${OUTSIDE}|${FLOOR_3}|workflows|${TOP}`) },
    ),
    forbid('floor-2', { path: inSrc(`${RULES}|${OUTSIDE}`) }, { path: inSrc(`${FLOOR_3}|workflows|${TOP}`) }),
    forbid('floor-3', { path: inSrc(FLOOR_3) }, { path: inSrc(`workflows|${TOP}`) }),
    forbid('floor-4', { path: inSrc('workflows') }, { path: inSrc(TOP) }),
    forbid('rules-see-no-outside', { path: inSrc(RULES) }, { path: inSrc(OUTSIDE) }),
    forbid('rules-do-no-io', { path: inSrc(RULES) }, { path: '^(node:)?(fs|net|tls|https?|child_process)(/|$)' }),
    forbid('outside-sees-no-rules', { path: inSrc(OUTSIDE) }, { path: inSrc(RULES) }),
    forbid('only-changes-write', { path: '^src/', pathNot: [inSrc('apply'), WRITE_CLIENTS] }, { path: WRITE_CLIENTS }),
    forbid('audits-apply-nothing', { path: inSrc('collect|report') }, { path: inSrc('apply') }),
    forbid('transport-is-private', { pathNot: inSrc('sources/http') }, { path: '^src/sources/http/transport' }),
    forbid('sandbox-stands-apart', { path: inSrc('sandbox') }, { path: '^src/', pathNot: inSrc('sandbox') }),
    forbid(
      'only-demo-simulates',
      { path: '^src/', pathNot: [inSrc('sandbox'), '^src/workflows/demo'] },
      { path: inSrc('sandbox') },
    ),
    forbid(
      'web-takes-types-and-formats',
      { path: '^web/' },
      {
        path: '^src/',
        pathNot: '^src/model/(money|format|time|collections|listing)\\.ts',
        dependencyTypesNot: ['type-only'],
      },
    ),
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: 'node_modules', exclude: '\\.test\\.ts$' },
};
