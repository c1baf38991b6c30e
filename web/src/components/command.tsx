import { type ReactNode, useRef, useState } from 'react';
import { Icon } from './icon.tsx';

export function Command({ text }: { text: string }): ReactNode {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState<string>();

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      // Browsers keep the clipboard from pages on plain http, so leave the text ready for Ctrl-C.
      if (code.current) getSelection()?.selectAllChildren(code.current);
    }
  }

  return (
    <div className="command">
      <code ref={code}>{text}</code>
      <button type="button" className="button plain" onClick={copy}>
        <Icon name="copy" />
        {copied === text ? 'Copied' : 'Copy'}
      </button>
    </div>
  );
}
