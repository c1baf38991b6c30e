import { fileURLToPath } from 'node:url';

/** Only what this library imports is replaced, so a test can still use the real ajv for its own checks. */
export const PATCHED_LIBRARY = /node_modules[\\/]@platformatic[\\/]kafka[\\/]/;

const STAND_INS = new Map([
  ['@platformatic/wasm-utils', 'lazy-wasm-utils.js'],
  ['ajv/dist/2020.js', 'no-ajv.js'],
]);

/** A clone has this optional addon and an installed package does not, so it would be tested and never run. */
const NATIVE_CHECKSUM = 'loadNativeCRC32C() ?? ';

/** The one plugin through which both the bundler and the test runner load the Kafka library. */
export function patchedLibraries() {
  return {
    name: 'patched-libraries',
    enforce: 'pre',
    resolveId: {
      filter: { id: /wasm-utils|ajv/ },
      handler(source, importer = '') {
        const standIn = PATCHED_LIBRARY.test(importer) && STAND_INS.get(source);
        return standIn ? fileURLToPath(new URL(standIn, import.meta.url)) : null;
      },
    },
    transform: {
      filter: { id: /@platformatic[\\/]kafka[\\/].*crc32c\.js/ },
      handler(code) {
        if (!code.includes(NATIVE_CHECKSUM)) throw new Error('The Kafka library chooses its checksum in a new way.');
        return { code: code.replace(NATIVE_CHECKSUM, ''), map: null };
      },
    },
  };
}
