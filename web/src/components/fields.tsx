import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { isDay } from '../../../src/model/time.ts';
import { changeState, useRoute } from '../route.ts';
import { Icon } from './icon.tsx';

export interface Choice {
  value: string;
  label: string;
}

export function choicesOf(values: string[], labelOf = (value: string): string => value): Choice[] {
  return values.map((value) => ({ value, label: labelOf(value) }));
}

interface SelectProps {
  label: string;
  value: string | undefined;
  choices: Choice[];
  /** The label of the choice that sets nothing, where there is one. */
  all?: string;
  onChange(value: string): void;
}

export function Select({ label, value = '', choices, all, onChange }: SelectProps): ReactNode {
  const id = useId();
  const unlisted = value !== '' && !choices.some((choice) => choice.value === value);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.target.value)}>
        {all && <option value="">{all}</option>}
        {[...choices, ...choicesOf(unlisted ? [value] : [])].map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.label}
          </option>
        ))}
      </select>
      <Icon name="down" />
    </div>
  );
}

/** What is being typed, which follows `value` when that changes from outside. */
function useDraft(value: string): [string, (draft: string) => void] {
  const [draft, setDraft] = useState(value);
  useEffect(() => setDraft(value), [value]);
  return [draft, setDraft];
}

export function DayField(props: { label: string; value: string; onChange(day: string): void }): ReactNode {
  const id = useId();
  const [draft, setDraft] = useDraft(props.value);
  // The browser reports a date at every key, such as the 2nd on the way to the 25th. A picked date is whole at once.
  const isTyping = useRef(false);
  function apply(text: string): void {
    isTyping.current = false;
    if (!isDay(text) || !text.startsWith('2')) setDraft(props.value);
    else if (text !== props.value) props.onChange(text);
  }
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      <input
        id={id}
        type="date"
        value={draft}
        onChange={({ target }) => {
          setDraft(target.value);
          if (!isTyping.current) apply(target.value);
        }}
        onKeyDown={({ key }) => {
          if (key === 'Enter') apply(draft);
          else isTyping.current = true;
        }}
        onPointerDown={() => {
          isTyping.current = false;
        }}
        onBlur={() => apply(draft)}
      />
    </div>
  );
}

const TYPING_PAUSE_MS = 150;

/** `offsetName` is where the list keeps its place in the URL. A new search starts from the top. */
export function SearchField({
  placeholder,
  offsetName = 'offset',
}: {
  placeholder: string;
  offsetName?: string;
}): ReactNode {
  const id = useId();
  const { search = '' } = useRoute().state;
  const [draft, setDraft] = useDraft(search);
  useEffect(() => {
    if (draft === search) return;
    const timer = setTimeout(() => changeState({ search: draft, [offsetName]: undefined }, 'replace'), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft, search, offsetName]);
  return (
    <div className="field">
      <label htmlFor={id}>Search</label>
      <input
        id={id}
        type="search"
        maxLength={500}
        placeholder={placeholder}
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
      />
      <Icon name="search" />
    </div>
  );
}
