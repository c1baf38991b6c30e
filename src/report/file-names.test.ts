import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileNames } from './file-names.ts';

test('an ordinary name stays as it is', () => {
  expect([...fileNames(['my-s3_sink.v2'], String, String).values()]).toEqual(['my-s3_sink.v2']);
});

test('any names become distinct single segments, also where case is ignored', () => {
  const name = fc.oneof(
    fc.constantFrom(
      '',
      '.',
      '..',
      '../up',
      '/etc/x',
      'a/b',
      'a%2Fb',
      'a\\b',
      'Sink',
      'sink',
      'NUL',
      'con.x',
      'x'.repeat(400),
      `${'x'.repeat(400)}y`,
    ),
    fc.string({ unit: 'binary' }),
  );
  fc.assert(
    fc.property(fc.uniqueArray(name), (names) => {
      const files = [...fileNames(names, String, String).values()];
      expect(new Set(files.map((file) => file.toLowerCase())).size).toBe(names.length);
      for (const file of files) expect(file).toMatch(/^(?!\.|(nul|con)(\.|$))[\w.+@%~-]{1,140}$/i);
    }),
  );
});
