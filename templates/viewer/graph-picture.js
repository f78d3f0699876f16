// Draws places in two facing arcs, or on a narrow screen in one column. Each has a line of its own,
// so that no label can cover another.

import { count, svg } from "./page.js";
import { isFolder } from "./folders.js";
import { GLYPHS, tally, weakestOf } from "./cards.js";
import { KINDS, notesOn } from "./graph-data.js";

/** @import { Place } from "./folders.js" */
/** @import { Tie } from "./graph-data.js" */
/** @typedef {{ place: Place, label: string, href: string, side: -1 | 0 | 1 }} Node Side 0 is the centre. */

/**
 * @typedef {object} Layout
 * @property {{ x: number, y: number }[]} points
 * @property {string} viewBox
 * @property {number} letters How many a label may have.
 * @property {(node: Node) => number} labelSide
 * @property {(tie: Tie) => string} curve
 */

const WIDTH = 1060;
/** Below this many pixels, the arcs' labels would be too small to read. */
const MIN_WIDTH_FOR_ARCS = 760;
const LINE_HEIGHT = 27;
const MIN_HEIGHT = 380;
const ARC = { nearest: 130, bulge: 105 };
const COLUMN = { gutter: 76, letterWidth: 8.4 };
const MAX_LABEL = 36;
/** Of each kind, for each place. The others are drawn only for the place that is pointed at. */
const STANDING_TIES = 2;

/**
 * @param {number} width
 * @returns {boolean}
 */
export function isCramped(width) {
  return width < MIN_WIDTH_FOR_ARCS;
}

/**
 * @param {Node[]} nodes
 * @returns {Layout}
 */
function inArcs(nodes) {
  const onSide = (/** @type {number} */ side) => nodes.filter((node) => node.side === side);
  const span = Math.max(MIN_HEIGHT, Math.max(onSide(-1).length, onSide(1).length) * LINE_HEIGHT);
  const height = span + LINE_HEIGHT;
  const points = nodes.map((node) => {
    const fellows = onSide(node.side);
    const y = (fellows.indexOf(node) - (fellows.length - 1) / 2) * Math.min(span / fellows.length, 2 * LINE_HEIGHT);
    return { x: node.side * (ARC.nearest + ARC.bulge * Math.sqrt(1 - ((2 * y) / span) ** 2)), y };
  });
  const curve = (/** @type {Tie} */ { from, to, kind }) => {
    const [a, b] = [points[from], points[to]];
    // Each kind bends a little differently, so that all of a pair's lines show.
    const pull = nodes[from].side === nodes[to].side ? Math.max(0, 0.9 - (2 * Math.abs(a.y - b.y)) / height) : 0;
    const bend = (/** @type {{ x: number, y: number }} */ it) =>
      `${(it.x || a.x + b.x) * (pull || 0.3) - nodes[from].side * kind * 5},${it.y * (pull ? 1 : 0.8) + kind * 6 - 9}`;
    return `M${a.x},${a.y}C${bend(a)} ${bend(b)} ${b.x},${b.y}`;
  };
  const viewBox = `${-WIDTH / 2} ${-height / 2} ${WIDTH} ${height}`;
  return { points, viewBox, letters: MAX_LABEL, labelSide: (node) => node.side, curve };
}

/**
 * @param {Node[]} nodes
 * @param {number} width
 * @returns {Layout}
 */
function inOneColumn(nodes, width) {
  const inOrder = [...nodes].sort((a, b) => a.side - b.side);
  const points = nodes.map((node) => ({ x: 0, y: (inOrder.indexOf(node) + 0.5) * LINE_HEIGHT }));
  const curve = (/** @type {Tie} */ { from, to, kind }) => {
    const [a, b] = [points[from].y, points[to].y];
    const reach = Math.min(COLUMN.gutter, 3 * Math.sqrt(Math.abs(a - b))) + kind * 6;
    return `M0,${a}C${-reach},${a} ${-reach},${b} 0,${b}`;
  };
  const viewBox = `${-COLUMN.gutter} 0 ${width} ${Math.max(1, nodes.length) * LINE_HEIGHT}`;
  const letters = Math.floor((width - COLUMN.gutter - 20) / COLUMN.letterWidth);
  return { points, viewBox, letters, labelSide: () => 1, curve };
}

/**
 * @param {Node} node
 * @param {number} mostFiles
 * @param {Layout} layout
 * @returns {SVGElement}
 */
function drawNode(node, mostFiles, layout) {
  const { place, label, href } = node;
  const notes = notesOn(place);
  const state = weakestOf(notes);
  const radius =
    node.side === 0 ? 10 : Math.max(state ? 7.5 : 0, 5 + 6 * Math.sqrt((place.files.length - 1) / mostFiles));
  const letters = [...label];
  const shown = letters.length > layout.letters ? `…${letters.slice(1 - layout.letters).join("")}` : label;
  const nameAt = shown.lastIndexOf("/", shown.length - 2) + 1;
  const box = { x: -radius, y: -radius, width: 2 * radius, height: 2 * radius, rx: isFolder(place) ? 2.5 : radius };
  const side = layout.labelSide(node);
  const facts = [place.path, isFolder(place) && count(place.files.length, "file"), tally(notes)];
  return svg(
    "a",
    { href, class: `node ${state ?? ""} ${node.side === 0 ? "centre" : ""}`, "data-path": place.path },
    svg("title", {}, facts.filter(Boolean).join(", ")),
    svg("rect", box),
    state && svg("path", { class: "glyph", d: GLYPHS[state] }),
    svg(
      "text",
      { x: side * 17, y: side === 0 ? -18 : 4.5, "text-anchor": ["end", "middle", "start"][side + 1] },
      svg("tspan", { class: "folder" }, shown.slice(0, nameAt)),
      shown.slice(nameAt),
    ),
  );
}

/**
 * @param {Node[]} nodes
 * @param {Tie[]} ties Strongest first.
 * @param {number} width The room for it, in pixels.
 * @param {(node: number | undefined) => void} onPoint
 * @returns {SVGElement}
 */
export function picture(nodes, ties, width, onPoint) {
  const layout = isCramped(width) ? inOneColumn(nodes, width) : inArcs(nodes);
  const drawTie = (/** @type {Tie} */ tie) => {
    const thickness = ties[0].weight > 1 ? 1 + 4 * Math.sqrt((tie.weight - 1) / ties[0].weight) : 1.3;
    return svg("path", { class: `tie ${KINDS[tie.kind].key}`, d: layout.curve(tie), "stroke-width": thickness });
  };
  const met = KINDS.map(() => nodes.map(() => 0));
  const strongest = ties.filter(({ from, to, kind }) => Math.min(met[kind][from]++, met[kind][to]++) < STANDING_TIES);
  const pointed = svg("g", { class: "pointed" });
  const mostFiles = Math.max(...nodes.map((node) => node.place.files.length));
  const drawn = nodes.map((node) => drawNode(node, mostFiles, layout));
  const whole = svg(
    "svg",
    { viewBox: layout.viewBox, class: isCramped(width) ? "column" : "arcs", "aria-label": "Files and their links" },
    svg("g", { class: "standing" }, strongest.map(drawTie)),
    pointed,
    drawn,
  );
  const point = (/** @type {number | undefined} */ at) => {
    const own = ties.filter((tie) => tie.from === at || tie.to === at);
    const near = new Set(own.flatMap((tie) => [tie.from, tie.to]));
    pointed.replaceChildren(...own.map(drawTie));
    whole.classList.toggle("is-pointed", at !== undefined);
    drawn.forEach((node, other) => node.classList.toggle("near", other === at || near.has(other)));
    onPoint(at);
  };
  drawn.forEach((node, at) => {
    node.setAttribute("transform", `translate(${layout.points[at].x} ${layout.points[at].y})`);
    for (const event of ["pointerenter", "focus"]) node.addEventListener(event, () => point(at));
    for (const event of ["pointerleave", "blur"]) node.addEventListener(event, () => point(undefined));
  });
  return whole;
}
