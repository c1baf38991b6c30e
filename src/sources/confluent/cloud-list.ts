import { type ZodType, z } from 'zod';
import type { HttpReader } from '../http/reader.ts';
import type { RequestOptions } from '../http/service.ts';

/**
 * Every item of a paged Cloud API list. Only the token is taken from each `next` link,
 * so that credentials never follow a link to another host.
 */
export function cloudList<T>(
  api: HttpReader,
  path: string,
  item: ZodType<T>,
  options: RequestOptions = {},
): Promise<T[]> {
  const next = z.string().nullish();
  const schema = z.object({ data: z.array(item).nullable(), metadata: z.object({ next }).nullish() });
  return api.allPages(path, async (token) => {
    const query = { page_size: 100, ...options.query, page_token: token };
    const { data, metadata } = await api.get(path, { ...options, query, schema });
    const nextToken = new URLSearchParams(metadata?.next?.split('?')[1]).get('page_token') ?? undefined;
    return { items: data ?? [], nextToken };
  });
}
