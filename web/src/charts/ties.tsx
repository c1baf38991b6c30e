import { Fragment, type ReactNode } from 'react';

export interface TieNode {
  /** Unique in the picture. */
  id: string;
  name: string;
  note?: string;
  /** Shown under the pointer. By default, the name. */
  title?: string;
  href?: string;
  tone?: 'focus' | 'caution' | 'faint';
}

export interface TieColumn {
  label: string;
  nodes: TieNode[];
}

/** From a node to one in the next column. */
export interface Tie {
  from: string;
  to: string;
  faint?: boolean;
}

/** A node's height and margin, as in charts.css. */
const ROW_HEIGHT = 54;
const LINK_WIDTH = 72;

/** A graph drawn as columns of nodes, left to right. Empty columns are left out. */
export function Ties({ columns, ties }: { columns: TieColumn[]; ties: Tie[] }): ReactNode {
  const shown = columns.filter((column) => column.nodes.length > 0);
  const height = Math.max(...shown.map((column) => column.nodes.length)) * ROW_HEIGHT;
  return (
    <div className="ties" style={{ gridTemplateColumns: shown.map(() => 'minmax(0, 1fr)').join(` ${LINK_WIDTH}px `) }}>
      {shown.map((column, index) => {
        const next = shown[index + 1];
        return (
          <Fragment key={column.label}>
            <ul aria-label={column.label}>
              {column.nodes.map((node) => (
                <Node key={node.id} {...node} />
              ))}
            </ul>
            {next && <Links left={column} right={next} ties={ties} height={height} />}
          </Fragment>
        );
      })}
    </div>
  );
}

function Node({ name, note, title = name, href, tone }: TieNode): ReactNode {
  return (
    <li data-tone={tone} title={title}>
      <bdi className="name">{href ? <a href={href}>{name}</a> : name}</bdi>
      {note && <span className="note">{note}</span>}
    </li>
  );
}

function Links(props: { left: TieColumn; right: TieColumn; ties: Tie[]; height: number }): ReactNode {
  const { left, right, ties, height } = props;
  const centres = ({ nodes }: TieColumn): Map<string, number> =>
    new Map(nodes.map(({ id }, row) => [id, height / 2 + (row + 0.5 - nodes.length / 2) * ROW_HEIGHT]));
  const [starts, ends] = [centres(left), centres(right)];
  const bend = LINK_WIDTH / 2;
  return (
    <svg width={LINK_WIDTH} height={height} aria-hidden="true">
      {ties.map(({ from, to, faint }) => {
        const [start, end] = [starts.get(from), ends.get(to)];
        if (start === undefined || end === undefined) return undefined;
        const curve = `M0 ${start}C${bend} ${start} ${bend} ${end} ${LINK_WIDTH} ${end}`;
        return <path key={`${from}\n${to}`} data-faint={faint} d={curve} />;
      })}
    </svg>
  );
}
