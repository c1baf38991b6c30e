import { type HierarchyRectangularNode, hierarchy, treemap, treemapSquarify } from 'd3-hierarchy';
import type { CSSProperties, ReactNode } from 'react';
import { sumOf } from '../../../src/model/collections.ts';
import type { CostNode } from '../../../src/model/cost.ts';
import { formatMoney } from '../../../src/model/money.ts';
import { formatRoundMoney, sentenceCase } from '../format.ts';
import { OTHER_COLOUR, seriesColour } from './palette.ts';
import { useWidth } from './use-width.ts';

type Box = HierarchyRectangularNode<CostNode>;

const HEIGHT = 600;
/** By depth: the whole, a cluster, a team. */
const GAPS = [18, 8, 2];
/** More than this stand as close together as teams do. */
const MANY_CLUSTERS = 10;
const HEADER_HEIGHTS = [0, 30, 22];
/** In pixels. A smaller box has no header, or no text. */
const LEAST = { headedWidth: 84, headedHeight: 64, textHeight: 24, namedWidth: 62 };
/** In square pixels. Smaller tiles are folded into one. */
const LEAST_TILE_AREA = 6000;
/** Tiles hold lines of text, so they are made this much wider than tall. */
const STRETCH = 1.7;
/** As in charts.css. */
const TEXT = { lineHeight: 15, characterWidth: 7, padding: 10 };
/** The strong colours of the palette, for the dearest clusters. The others share the first. Tiles show tints. */
const CLUSTER_COLOURS = [0, 2, 4, 5];

interface TreemapProps {
  clusters: CostNode[];
  /** Where a click on a node leads, given the path down to it. */
  linkOf(path: CostNode[]): string | undefined;
}

/** Cluster, then team, then topic, each with its amount. A credit has no area, so it is not drawn. */
export function Treemap({ clusters, linkOf }: TreemapProps): ReactNode {
  const [observe, width] = useWidth();
  const boxes = width === 0 ? [] : layOut(clusters, width);
  const clusterBoxes = boxes.filter((box) => box.depth === 1);
  return (
    <figure ref={observe} className="treemap" style={{ height: HEIGHT }} aria-label="Cost by cluster, team and topic">
      {boxes.map((box) => {
        const path = box.ancestors().reverse().slice(1);
        const rank = clusterBoxes.indexOf(path[0] ?? box);
        const nodes = path.map(({ data }) => data);
        const Shape = box.children ? Header : Tile;
        return (
          <Shape
            key={JSON.stringify(nodes.map((node) => [node.kind, node.key]))}
            box={box}
            colour={seriesColour(CLUSTER_COLOURS[rank] ?? 0)}
            href={linkOf(nodes)}
            title={`${nodes.map(labelOf).join(' › ')}: ${formatMoney(box.data.amount)}`}
          />
        );
      })}
    </figure>
  );
}

interface ShapeProps {
  box: Box;
  colour: string;
  href: string | undefined;
  title: string;
}

function isUnsplit({ kind }: CostNode): boolean {
  return kind === 'unattributed' || kind === 'pending';
}

function labelOf(node: CostNode): string {
  return isUnsplit(node) ? sentenceCase(node.kind) : node.label;
}

function Header({ box, href, title }: ShapeProps): ReactNode {
  const height = HEADER_HEIGHTS[box.depth] ?? 0;
  const Element = href ? 'a' : 'div';
  const style = { left: box.x0, top: box.y0, width: box.x1 - box.x0, height: box.depth === 1 ? height - 6 : height };
  return (
    <Element className="branch" data-depth={box.depth} href={href} title={title} style={style}>
      <bdi>{box.data.label}</bdi>
      <span>{formatRoundMoney(box.data.amount)}</span>
    </Element>
  );
}

function Tile({ box, colour, href, title }: ShapeProps): ReactNode {
  const [width, height] = [box.x1 - box.x0, box.y1 - box.y0];
  const amount = formatRoundMoney(box.data.amount);
  // An amount that is cut off would read as a smaller one.
  const hasText = width >= amount.length * TEXT.characterWidth + TEXT.padding && height >= LEAST.textHeight;
  const nameLines = width < LEAST.namedWidth ? 0 : Math.floor((height - TEXT.padding) / TEXT.lineHeight) - 1;
  const Element = href && hasText ? 'a' : 'div';
  const style: CSSProperties & { '--tile': string } = {
    left: box.x0,
    top: box.y0,
    width,
    height,
    '--tile': isUnsplit(box.data) ? OTHER_COLOUR : colour,
  };
  return (
    <Element
      className="tile"
      data-rest={box.data.kind === 'rest'}
      href={hasText ? href : undefined}
      title={title}
      style={style}
    >
      {hasText && <strong>{amount}</strong>}
      {hasText && nameLines > 0 && <bdi style={{ WebkitLineClamp: nameLines }}>{breakable(labelOf(box.data))}</bdi>}
    </Element>
  );
}

/** Lets a long name wrap after its dots and underscores. */
function breakable(name: string): ReactNode {
  return [...name.matchAll(/[^._]+[._]*|[._]+/g)].flatMap((part) => [part[0], <wbr key={part.index} />]);
}

/** A cluster or team that turns out too small for a header is drawn as one tile, and all is laid out again. */
function layOut(clusters: CostNode[], width: number): Box[] {
  const amount = sumOf(clusters, (cluster) => Math.max(cluster.amount, 0));
  const leastAmount = (amount * LEAST_TILE_AREA) / (width * HEIGHT);
  const whole = readable({ kind: 'rest', key: '', label: '', amount, children: clusters }, leastAmount);
  const isCramped = ({ children, x0, x1, y0, y1 }: Box): boolean =>
    children !== undefined && (x1 - x0 < LEAST.headedWidth || y1 - y0 < LEAST.headedHeight);
  for (;;) {
    const boxes = boxesOf(whole, width);
    const cramped = boxes.filter(isCramped);
    if (cramped.length === 0) return boxes;
    for (const box of cramped) box.data.children = undefined;
  }
}

function boxesOf(whole: CostNode, width: number): Box[] {
  const boxes: Box[] = [];
  const root = hierarchy(whole).sum((node) => (node.children ? 0 : node.amount));
  treemap<CostNode>()
    .tile(wideTiles)
    .size([width, HEIGHT])
    .round(true)
    .paddingInner(({ depth, children = [] }) => GAPS[children.length > MANY_CLUSTERS && depth === 0 ? 1 : depth] ?? 0)
    .paddingTop(({ depth }) => HEADER_HEIGHTS[depth] ?? 0)(root)
    .eachBefore((box) => box.depth > 0 && boxes.push(box));
  return boxes;
}

function wideTiles(parent: Box, x0: number, y0: number, x1: number, y1: number): void {
  treemapSquarify.ratio(1)(parent, x0 / STRETCH, y0, x1 / STRETCH, y1);
  for (const child of parent.children ?? []) [child.x0, child.x1] = [child.x0 * STRETCH, child.x1 * STRETCH];
}

/** A copy in which all that would be too small to label is folded together, so the parts still add up. */
function readable(node: CostNode, leastAmount: number): CostNode {
  const children = (node.children ?? []).filter(({ amount }) => amount > 0).sort((a, b) => b.amount - a.amount);
  const isLarge = ({ kind, amount }: CostNode): boolean => kind !== 'rest' && amount >= leastAmount;
  const [large, small] = [children.filter(isLarge), children.filter((child) => !isLarge(child))];
  if (large.length === 0 && node.kind !== 'rest') return { ...node, children: undefined };
  const rest: CostNode = { kind: 'rest', key: '', label: 'Others', amount: sumOf(small, ({ amount }) => amount) };
  const shown = [...large, ...(small.length > 1 ? [rest] : small)].map((child) => readable(child, leastAmount));
  return { ...node, children: shown.length === 0 ? undefined : shown };
}
