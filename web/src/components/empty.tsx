import type { ReactNode } from 'react';
import { Command } from './command.tsx';

interface EmptyProps {
  title: string;
  children: ReactNode;
  /** What to run next. */
  command?: string;
  /** True where it stands for the whole page. */
  wholePage?: boolean;
}

export function Empty({ title, children, command, wholePage }: EmptyProps): ReactNode {
  const Heading = wholePage ? 'h1' : 'h2';
  return (
    <div className="empty">
      <Heading>{title}</Heading>
      <p className="muted">{children}</p>
      {command && <Command text={command} />}
    </div>
  );
}
