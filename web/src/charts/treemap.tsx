import { type HierarchyRectangularNode, hierarchy, treemap, treemapSquarify } from 'd3-hierarchy';
import type { CSSProperties, ReactNode } from 'react';
import { sumOf } from '../../../src/model/collections.ts';
import type { CostNode } from '../../../src/model/cost.ts';
import { formatMoney } from '../../../src/model/money.ts';
import { formatCompactMoney } from '../format.ts';
import { OTHER_COLOUR, seriesColour } from './palette.ts';
import { useWidth } from './use-width.ts';

type Box = HierarchyRectangularNode<CostNode>;

const HEIGHT = 540;
/** By depth: the whole, a cluster, a team. */
const GAPS = [16, 8, 2];
const HEADER_HEIGHTS = [0, 30, 22];
/** A box with less room than this has no header, and a tile has no text. */
const LEAST = { width: 64, headedHeight: 60, tileHeight: 42 };
/** In square pixels. Smaller tiles are folded into one. */
const LEAST_TILE_AREA = 3400;
/** The strong colours of the palette. Tiles show them as tints. */
const CLUSTER_COLOURS = [0, 2, 4, 5];

interface TreemapProps {
  clusters: CostNode[];
  /** Where a click on a node leads, given the path down to it. */
  linkOf(path: CostNode[]): string | undefined;
}

/** Cluster, then team, then topic, each with its amount. A credit has no area, so it is not drawn. */
export function Treemap({ clusters, linkOf }: TreemapProps): ReactNode {
  const [observe, width] = useWidth();
  const boxes = layOut(clusters, width);
  const clusterBoxes = boxes.filter((box) => box.depth === 1);
  return (
    <figure ref={observe} className="treemap" style={{ height: HEIGHT }} aria-label="Cost by cluster, team and topic">
      {boxes.map((box) => {
        const path = box.ancestors().reverse().slice(1);
        const rank = clusterBoxes.indexOf(path[0] ?? box);
        const colour = seriesColour(CLUSTER_COLOURS[rank % CLUSTER_COLOURS.length] ?? 0);
        const nodes = path.map(({ data }) => data);
        const key = JSON.stringify(nodes.map((node) => [node.kind, node.key]));
        return <Node key={key} box={box} nodes={nodes} colour={colour} href={linkOf(nodes)} />;
      })}
    </figure>
  );
}

function Node(props: { box: Box; nodes: CostNode[]; colour: string; href: string | undefined }): ReactNode {
  const { box, nodes, colour, href } = props;
  const { label, amount, kind } = box.data;
  const isTile = box.children === undefined;
  const width = box.x1 - box.x0;
  const height = isTile ? box.y1 - box.y0 : headerHeight(box) - (box.depth === 1 ? 6 : 0);
  if (width <= 0 || height <= 0) return undefined;

  const description = `${nodes.map((node) => node.label).join(' › ')}: ${formatMoney(amount)}`;
  const hasText = width >= LEAST.width && (!isTile || height >= LEAST.tileHeight);
  const style: CSSProperties & { '--tile': string } = {
    ...{ left: box.x0, top: box.y0, width, height },
    '--tile': kind === 'unattributed' || kind === 'pending' ? OTHER_COLOUR : colour,
  };
  const Element = href ? 'a' : 'div';
  return (
    <Element
      className={isTile ? 'tile' : 'branch'}
      data-depth={box.depth}
      data-rest={kind === 'rest'}
      {...{ href, style, title: description }}
    >
      {hasText && <bdi>{label}</bdi>}
      {hasText && <span>{width > (isTile ? 88 : 170) ? formatMoney(amount) : formatCompactMoney(amount)}</span>}
    </Element>
  );
}

function headerHeight({ x0, x1, y0, y1, depth }: Box): number {
  return x1 - x0 >= LEAST.width && y1 - y0 >= LEAST.headedHeight ? (HEADER_HEIGHTS[depth] ?? 0) : 0;
}

function layOut(clusters: CostNode[], width: number): Box[] {
  const total = sumOf(clusters, ({ amount }) => Math.max(amount, 0));
  const leastAmount = (total * LEAST_TILE_AREA) / (width * HEIGHT);
  const whole = readable({ kind: 'rest', key: '', label: '', amount: total, children: clusters }, leastAmount);
  const root = hierarchy(whole).sum((node) => (node.children ? 0 : node.amount));
  const boxes: Box[] = [];
  treemap<CostNode>()
    .tile(treemapSquarify.ratio(1.3))
    .size([width, HEIGHT])
    .round(true)
    .paddingInner(({ depth }) => GAPS[depth] ?? 0)
    .paddingTop(headerHeight)(root)
    .eachBefore((box) => box.depth > 0 && boxes.push(box));
  return boxes;
}

/** Folds what would be too small to label, so that every tile can be read and the parts still add up. */
function readable(node: CostNode, leastAmount: number): CostNode {
  const children = (node.children ?? []).filter(({ amount }) => amount > 0).sort((a, b) => b.amount - a.amount);
  const isLarge = ({ kind, amount }: CostNode): boolean => kind !== 'rest' && amount >= leastAmount;
  const [large, small] = [children.filter(isLarge), children.filter((child) => !isLarge(child))];
  if (large.length === 0) return { ...node, children: undefined };
  const rest: CostNode = { kind: 'rest', key: '', label: 'Others', amount: sumOf(small, ({ amount }) => amount) };
  const shown = [...large, ...(small.length > 1 ? [rest] : small)];
  return { ...node, children: shown.map((child) => readable(child, leastAmount)) };
}
