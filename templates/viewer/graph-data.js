// The files and links as `graph` embeds them, and which of them one picture shows.

import { embeddedData, pageAsked } from "./page.js";
import { folderAt, isFolder, placesIn } from "./folders.js";
import { isAbout } from "./cards.js";

/** @import { Header } from "./page.js" */
/** @import { Card } from "./cards.js" */
/** @import { Place } from "./folders.js" */
/** @typedef {Card & { gist: string }} GraphNote */
/**
 * @typedef {object} Graph
 * @property {string} drawn When the files and the links were read.
 * @property {boolean} copy Nothing keeps it current.
 * @property {string[]} files
 * @property {number[]} secondary Tests, examples and vendored code.
 * @property {number[][][]} links For each kind and each file, the files that it leads to.
 * @property {GraphNote[]} notes
 */
/** @typedef {{ from: number, to: number, kind: number, weight: number }} Tie Between two places of a picture. */

/** More labels than this cannot be read at once. */
export const MAX_PLACES = 48;
export const KINDS = [
  { key: "imports", name: "imports", isDirected: true },
  { key: "calls", name: "calls", isDirected: true },
  { key: "edited", name: "edited together", isDirected: false },
  { key: "noted", name: "share a note", isDirected: false },
];

export const graph = /** @type {Header & Graph} */ (embeddedData());
export const degrees = new Uint32Array(graph.files.length);
for (const ofKind of graph.links) {
  ofKind.forEach((targets, from) => {
    degrees[from] += targets.length;
    for (const to of targets) degrees[to]++;
  });
}
const secondary = new Set(graph.secondary);

/**
 * @param {Place} place
 * @returns {GraphNote[]}
 */
export function notesOn(place) {
  return graph.notes.filter((note) => isAbout(note, place.path));
}

/**
 * @param {Place} place
 * @returns {number}
 */
function linkCount(place) {
  return place.files.reduce((sum, file) => sum + degrees[file] + 1, 0);
}

/**
 * The parts of a folder. A folder of few parts has its largest source folders opened, and one of too
 * many is shown a page at a time, the most linked first.
 * @param {string} folder
 * @returns {{ places: Place[], pages: number }}
 */
export function placesToShow(folder) {
  let places = placesIn(graph.files, folderAt(graph.files, folder));
  const pages = Math.ceil(places.length / MAX_PLACES);
  if (pages > 1) {
    const page = pageAsked(pages);
    const ranked = places.map((place) => ({ place, links: linkCount(place) })).sort((a, b) => b.links - a.links);
    places = ranked.slice(page * MAX_PLACES, (page + 1) * MAX_PLACES).map(({ place }) => place);
  }
  const source = (/** @type {Place} */ place) => place.files.filter((file) => !secondary.has(file)).length;
  const closed = pages > 1 ? [] : places.filter(isFolder);
  while (closed.length > 0) {
    const [largest] = closed.sort((a, b) => source(b) - source(a)).splice(0, 1);
    const inner = placesIn(graph.files, largest);
    if (source(largest) > 0 && places.length + inner.length <= MAX_PLACES + 1) {
      places = [...places.filter((place) => place !== largest), ...inner];
      closed.push(...inner.filter(isFolder));
    }
  }
  return { places: places.sort((a, b) => (a.path < b.path ? -1 : 1)), pages };
}

/**
 * The links among the places' files, counted for each pair of places and each kind.
 * @param {Place[]} places
 * @param {number[]} kinds
 * @returns {Tie[]} Strongest first.
 */
export function tiesAmong(places, kinds) {
  const placeOf = new Int32Array(graph.files.length).fill(-1);
  places.forEach((place, at) => place.files.forEach((file) => (placeOf[file] = at)));
  /** @type {Tie[]} */
  const ties = [];
  for (const kind of kinds) {
    const weights = new Uint32Array(places.length ** 2);
    places.forEach((place, at) => {
      for (const target of place.files.flatMap((file) => graph.links[kind][file])) {
        const other = placeOf[target];
        const [from, to] = KINDS[kind].isDirected || at < other ? [at, other] : [other, at];
        if (other >= 0 && other !== at) weights[from * places.length + to]++;
      }
    });
    weights.forEach(
      (weight, pair) =>
        weight && ties.push({ from: Math.floor(pair / places.length), to: pair % places.length, kind, weight }),
    );
  }
  return ties.sort((a, b) => b.weight - a.weight);
}

/**
 * @param {number} file
 * @param {number[]} kinds
 * @returns {{ users: number[], used: number[] }} Its neighbours, source and the most linked first.
 */
export function neighboursOf(file, kinds) {
  /** @type {Set<number>[]} */
  const [users, used] = [new Set(), new Set()];
  for (const kind of kinds) {
    for (const target of graph.links[kind][file]) used.add(target);
    graph.links[kind].forEach(
      (targets, from) => targets.includes(file) && (KINDS[kind].isDirected ? users : used).add(from),
    );
  }
  const ranked = (/** @type {number[]} */ files) =>
    files.sort((a, b) => Number(secondary.has(a)) - Number(secondary.has(b)) || degrees[b] - degrees[a]);
  const leadsTo = (/** @type {number} */ other) =>
    kinds.some((kind) => KINDS[kind].isDirected && graph.links[kind][file].includes(other));
  return { users: ranked([...users]), used: ranked([...used].filter((other) => !users.has(other) || leadsTo(other))) };
}

/**
 * @param {Place} place
 * @param {number} kind
 * @returns {{ inward: number[], outward: number[] }} The file at the far end of each link that crosses its edge.
 */
export function linksAcross(place, kind) {
  const own = new Set(place.files);
  /** @type {{ inward: number[], outward: number[] }} */
  const ends = { inward: [], outward: [] };
  graph.links[kind].forEach((targets, from) => {
    for (const to of targets) {
      if (own.has(from) && !own.has(to)) ends.outward.push(to);
      if (own.has(to) && !own.has(from)) ends.inward.push(from);
    }
  });
  return ends;
}
