import { cp, writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { build } from 'tsdown';
import { buildStandalone } from './build-standalone.js';
import { buildWeb } from './build-web.js';
import { billOfMaterials, noticesFor, packagesOf } from './bundled-packages.js';

const WASM_FILES = [
  'node_modules/web-tree-sitter/web-tree-sitter.wasm',
  'node_modules/@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm',
];

const bundles = [...(await build({})), ...(await buildStandalone())];
await Promise.all(WASM_FILES.map((file) => cp(file, `dist/wasm/${basename(file)}`)));
const webModuleIds = await buildWeb();
// The library's types take longer than all the rest, and only a package needs them.
if (process.argv.includes('--types')) {
  // No library's types are part of our API, so the imports of them fall away.
  await build({
    config: false,
    entry: { index: 'src/workflows/index.ts' },
    dts: { emitDtsOnly: true },
    deps: { skipNodeModulesBundle: true },
    treeshake: { moduleSideEffects: false },
    fixedExtension: false,
    clean: false,
    logLevel: 'error',
  });
}
const moduleIds = bundles.flatMap(({ chunks }) => chunks.flatMap((chunk) => chunk.moduleIds ?? []));
const packages = packagesOf([...moduleIds, ...webModuleIds, ...WASM_FILES.map((file) => resolve(file))]);
await writeFile('dist/sbom.cdx.json', billOfMaterials(packages));
await writeFile('dist/THIRD-PARTY-NOTICES.txt', noticesFor(packages));
