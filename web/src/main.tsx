import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { Empty } from './components/empty.tsx';
import { openSource } from './data/source.ts';
import { SourceContext } from './data/use-view.ts';
import { restoreTheme } from './theme.ts';

restoreTheme();

// A browser that believes itself offline can still read its own file, or a server on loopback.
const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});
const root = createRoot(document.getElementById('root') ?? document.body);

openSource().then(
  (source) =>
    root.render(
      <StrictMode>
        <QueryClientProvider client={queries}>
          <SourceContext value={source}>
            <App />
          </SourceContext>
        </QueryClientProvider>
      </StrictMode>,
    ),
  () =>
    root.render(
      <main className="frame">
        <Empty wholePage title="This report is damaged" command="topicwise scan">
          Its data cannot be read. The file may have been cut short on its way here. Ask for it again, or write a new
          one.
        </Empty>
      </main>,
    ),
);
