import { fileURLToPath } from 'node:url';
import { defineConfig, type UserConfig } from 'tsdown';
import { patchedLibraries } from './scripts/patched-libraries.js';

// Libraries are bundled: loading a few files starts several times as fast as resolving hundreds.
export const bundling: UserConfig = {
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: false,
  shims: true,
  inputOptions: { checks: { pluginTimings: false } },
  logLevel: 'warn',
  plugins: [patchedLibraries()],
  alias: {
    // prom-client would get the CommonJS build, whose own names clash with those that the bundler makes up.
    '@opentelemetry/api': fileURLToPath(new URL('node_modules/@opentelemetry/api/dist/index.mjs', import.meta.url)),
  },
  deps: {
    onlyBundle: false,
    alwaysBundle: ['@duckdb/node-api'],
    neverBundle: ['protobufjs', '@duckdb/node-bindings'],
  },
  treeshake: { moduleSideEffects: [{ test: /node_modules\/(@platformatic\/kafka|avsc|ajv)/, sideEffects: false }] },
};

export default defineConfig({
  ...bundling,
  entry: { topicwise: 'src/cli/main.ts', index: 'src/workflows/index.ts' },
  clean: ['dist/*.js'],
});
