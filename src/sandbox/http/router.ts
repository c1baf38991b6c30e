import type { Handler, Service } from './service.ts';

export interface Route {
  service: Service;
  method: string;
  /** The path with its parameters in braces. */
  template: string;
  handler: Handler;
  pattern: RegExp;
}

export function routesOf(services: Service[]): Route[] {
  return services.flatMap((service) =>
    Object.entries(service.routes).map(([key, handler]) => {
      const [method = '', template = ''] = key.split(' ');
      const pattern = new RegExp(`^${template.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
      return { service, method, template, handler, pattern };
    }),
  );
}

export function findRoute(routes: Route[], host: string, method: string, path: string): Route | undefined {
  return routes.find((route) => route.service.host === host && route.method === method && route.pattern.test(path));
}

export function parameterOf(route: Route, path: string, name: string): string {
  return decodeURIComponent(route.pattern.exec(path)?.groups?.[name] ?? '');
}
