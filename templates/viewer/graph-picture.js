// Draws places in two facing arcs, a line apiece, so that no label can cover another.

import { count, svg } from "./page.js";
import { isFolder } from "./folders.js";
import { KINDS, notesOn } from "./graph-data.js";

/** @import { Place } from "./folders.js" */
/** @import { Tie } from "./graph-data.js" */
/** @typedef {{ place: Place, label: string, href: string, side: -1 | 0 | 1 }} Node Side 0 is the centre. */

const WIDTH = 1060;
const LINE_HEIGHT = 27;
const MIN_HEIGHT = 380;
const ARC = { nearest: 130, bulge: 105 };
const MAX_LABEL = 36;
/** Of each kind, for each place. The others are drawn only for the place that is pointed at. */
const STANDING_TIES = 2;

/**
 * @param {Node[]} nodes
 * @returns {{ points: { x: number, y: number }[], height: number }} Around the origin.
 */
function layOut(nodes) {
  const onSide = (/** @type {number} */ side) => nodes.filter((node) => node.side === side);
  const height = Math.max(MIN_HEIGHT, Math.max(onSide(-1).length, onSide(1).length) * LINE_HEIGHT);
  const points = nodes.map((node) => {
    const fellows = onSide(node.side);
    const y = (fellows.indexOf(node) - (fellows.length - 1) / 2) * Math.min(height / fellows.length, 2 * LINE_HEIGHT);
    return { x: node.side * (ARC.nearest + ARC.bulge * Math.sqrt(1 - ((2 * y) / height) ** 2)), y };
  });
  return { points, height: height + LINE_HEIGHT };
}

/**
 * @param {Node} node
 * @param {number} mostFiles
 * @returns {SVGElement}
 */
function drawNode({ place, label, href, side }, mostFiles) {
  const notes = notesOn(place);
  const state = notes.some((note) => note.isStale) ? "stale" : notes.length > 0 ? "fresh" : "";
  const radius = side === 0 ? 10 : 5 + 6 * Math.sqrt((place.files.length - 1) / mostFiles);
  const letters = [...label];
  const shown = letters.length > MAX_LABEL ? `…${letters.slice(1 - MAX_LABEL).join("")}` : label;
  const nameAt = shown.lastIndexOf("/", shown.length - 2) + 1;
  const box = { x: -radius, y: -radius, width: 2 * radius, height: 2 * radius, rx: isFolder(place) ? 2.5 : radius };
  return svg(
    "a",
    { href, class: `node ${state} ${side === 0 ? "centre" : ""}`, "data-path": place.path },
    svg(
      "title",
      {},
      [place.path, isFolder(place) && count(place.files.length, "file"), count(notes.length, "note")]
        .filter(Boolean)
        .join(", "),
    ),
    svg("rect", box),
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
 * @param {(node: number | undefined) => void} onPoint
 * @returns {SVGElement}
 */
export function picture(nodes, ties, onPoint) {
  const { points, height } = layOut(nodes);
  const drawTie = (/** @type {Tie} */ { from, to, kind, weight }) => {
    const [a, b] = [points[from], points[to]];
    // Each kind bends a little differently, so that all of a pair's lines show.
    const pull = nodes[from].side === nodes[to].side ? Math.max(0, 0.9 - (2 * Math.abs(a.y - b.y)) / height) : 0;
    const bend = (/** @type {{ x: number, y: number }} */ it) =>
      `${(it.x || a.x + b.x) * (pull || 0.3) - nodes[from].side * kind * 5},${it.y * (pull ? 1 : 0.8) + kind * 6 - 9}`;
    const thickness = ties[0].weight > 1 ? 1 + 4 * Math.sqrt((weight - 1) / ties[0].weight) : 1.3;
    return svg("path", {
      class: `tie ${KINDS[kind].key}`,
      d: `M${a.x},${a.y}C${bend(a)} ${bend(b)} ${b.x},${b.y}`,
      "stroke-width": thickness,
    });
  };
  const met = KINDS.map(() => nodes.map(() => 0));
  const strongest = ties.filter(({ from, to, kind }) => Math.min(met[kind][from]++, met[kind][to]++) < STANDING_TIES);
  const pointed = svg("g", { class: "pointed" });
  const mostFiles = Math.max(...nodes.map((node) => node.place.files.length));
  const drawn = nodes.map((node) => drawNode(node, mostFiles));
  const whole = svg(
    "svg",
    { viewBox: `${-WIDTH / 2} ${-height / 2} ${WIDTH} ${height}`, "aria-label": "Files and their links" },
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
    node.setAttribute("transform", `translate(${points[at].x} ${points[at].y})`);
    for (const event of ["pointerenter", "focus"]) node.addEventListener(event, () => point(at));
    for (const event of ["pointerleave", "blur"]) node.addEventListener(event, () => point(undefined));
  });
  return whole;
}
