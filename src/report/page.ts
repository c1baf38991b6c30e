import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { TopicwiseError } from '../model/errors.ts';

/** A file that scripts/build-web.js made. package.json maps `#web/`, so the source and the bundle both find it. */
export async function readBuiltFile(name: 'index.html' | 'schemas.json'): Promise<string> {
  try {
    return await readFile(createRequire(import.meta.url).resolve(`#web/${name}`), 'utf8');
  } catch (error) {
    throw new TopicwiseError('This copy of Topicwise was built without its dashboard.', 'Run `npm run build`.', {
      cause: error,
    });
  }
}

/** The dashboard with its data inside. As base64, no name from a cluster can end the element or become markup. */
export async function reportPage(data: object): Promise<string> {
  const [page, packed] = await Promise.all([readBuiltFile('index.html'), promisify(gzip)(JSON.stringify(data))]);
  const end = page.lastIndexOf('</body>');
  const element = `<script id="report-data" type="application/gzip">${packed.toString('base64')}</script>`;
  return page.slice(0, end) + element + page.slice(end);
}
