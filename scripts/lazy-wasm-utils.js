/**
 * Stands in for `@platformatic/wasm-utils` in the bundle and in tests, and starts its WebAssembly at the first call rather than on
 * import. Starting it grows its memory, which detaches an ArrayBuffer, and from then on V8 checks for that at every
 * read of any typed array or DataView. Kafka's own logs are seldom compressed, so they are spared that check.
 */
function onFirstCall(name) {
  let call;
  return (data) => {
    // The default build reads its .wasm file from beside itself. The bundler turns `require` into a lazy start.
    call ??= require('@platformatic/wasm-utils/bundled')[name];
    return call(data);
  };
}

export const crc32c = onFirstCall('crc32c');
export const lz4Compress = onFirstCall('lz4Compress');
export const lz4Decompress = onFirstCall('lz4Decompress');
export const snappyCompress = onFirstCall('snappyCompress');
export const snappyDecompress = onFirstCall('snappyDecompress');
