// The map: a folder's parts as tiles, sized by their files and coloured by their notes.

import { address, breadcrumbs, count, html, pageAsked, pager } from "./page.js";
import { folderAt, folderOf, isFolder, placesIn } from "./folders.js";
import { someOf } from "./navigation.js";
import { icon, isAbout, legend, reaches, standingAs, tally, weakestOf } from "./cards.js";
import { activeNotes, notebook } from "./notebook-data.js";
import { noteItem } from "./notebook-note.js";

/** @import { Place } from "./folders.js" */
/** @import { Standing } from "./cards.js" */
/** @import { Note } from "./notebook-data.js" */
/** @typedef {{ path: string, isFolder: boolean, files: number, noted: number, notes: Note[] }} Tile */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const MAX_TILES = 48;
const MAX_INHERITED = 3;
const MAP = { x: 0, y: 0, width: 200, height: 100 };

const notedPaths = new Set(activeNotes.flatMap((note) => note.places));

/**
 * @param {Place} place
 * @returns {number}
 */
function notedFiles(place) {
  return place.files.filter((file) => notedPaths.has(notebook.files[file])).length;
}

/**
 * @param {Place} place
 * @returns {Tile}
 */
function tileOf(place) {
  return {
    path: place.path,
    isFolder: isFolder(place),
    files: place.files.length,
    noted: notedFiles(place),
    notes: activeNotes.filter((note) => isAbout(note, place.path)),
  };
}

/**
 * Other filters are dropped, so that the list has as many notes as the link said.
 * @param {Record<string, string>} filters
 * @returns {string}
 */
export function listing(filters) {
  return address({ q: "", type: "", state: "", is: "", in: "", note: "", page: "", show: "list", ...filters });
}

/**
 * @param {Tile} tile
 * @returns {string}
 */
function addressOfTile(tile) {
  return listing({ in: tile.path, show: tile.isFolder ? "map" : "list" });
}

/**
 * @param {number} value
 * @param {string} meaning
 * @param {Record<string, string>} filters Those that list what it counts.
 * @param {string} [colour]
 * @returns {HTMLElement}
 */
export function figure(value, meaning, filters, colour = "") {
  const attributes = { class: `figure ${value > 0 ? colour : ""}`, href: listing(filters) };
  return html("a", attributes, html("strong", {}, value.toLocaleString("en")), meaning);
}

/**
 * Halves the box along its longer side, again and again, which keeps the tiles near to square.
 * @param {number[]} weights
 * @param {Box} box
 * @returns {Box[]}
 */
function divided(weights, box) {
  if (weights.length <= 1) return weights.map(() => box);
  const total = weights.reduce((sum, weight) => sum + weight);
  let [cut, before] = [1, weights[0]];
  while (cut < weights.length - 1 && before + weights[cut] / 2 < total / 2) before += weights[cut++];
  const [side, start] = /** @type {["width", "x"] | ["height", "y"]} */ (
    box.width > box.height * 1.6 ? ["width", "x"] : ["height", "y"]
  );
  const length = (box[side] * before) / total;
  return [
    ...divided(weights.slice(0, cut), { ...box, [side]: length }),
    ...divided(weights.slice(cut), { ...box, [side]: box[side] - length, [start]: box[start] + length }),
  ];
}

/**
 * @param {Tile} tile
 * @returns {HTMLElement}
 */
function coverageBar(tile) {
  const noted = html("span", { class: weakestOf(tile.notes), hidden: tile.noted === 0 && "" });
  noted.style.width = `${(100 * tile.noted) / tile.files}%`;
  return html("span", { class: "bar", title: coverage(tile) }, noted);
}

/**
 * @param {Tile} tile
 * @returns {string}
 */
function coverage(tile) {
  return `${tile.noted.toLocaleString("en")} of ${count(tile.files, "file")} noted`;
}

/**
 * @param {Tile[]} tiles
 * @param {string} folder
 * @returns {HTMLElement}
 */
function map(tiles, folder) {
  // The square root keeps a folder of thousands from squeezing out the rest.
  const boxes = divided(
    tiles.map((tile) => Math.sqrt(tile.files)),
    MAP,
  );
  const draw = (/** @type {Tile} */ tile, /** @type {number} */ at) => {
    const weakest = weakestOf(tile.notes);
    const link = html(
      "a",
      {
        class: `tile ${weakest ?? "fresh"}`,
        href: addressOfTile(tile),
        title: `${tile.path}: ${tally(tile.notes)}`,
        tabindex: -1,
      },
      html("strong", {}, weakest && icon(weakest), tile.path.slice(folder.length)),
      html("span", {}, tally(tile.notes)),
    );
    const { x, y, width, height } = boxes[at];
    Object.assign(link.style, { left: `${x / 2}%`, top: `${y}%`, width: `${width / 2}%`, height: `${height}%` });
    link.style.setProperty("--covered", `${tile.notes.length > 0 ? 12 + 33 * Math.sqrt(tile.noted / tile.files) : 0}%`);
    return link;
  };
  return html("div", { class: "map", "aria-hidden": "true" }, tiles.map(draw));
}

/**
 * @param {string} place A folder, or a file, whose folder is then shown.
 * @returns {HTMLElement}
 */
export function mapPage(place) {
  const folder = place.endsWith("/") ? place : folderOf(place);
  const inherited = activeNotes.filter((note) => reaches(note, place));
  const here = folderAt(notebook.files, folder);
  const whole = tileOf(here);
  const parts = placesIn(notebook.files, here).map((it) => ({ place: it, noted: notedFiles(it) }));
  parts.sort((a, b) => b.place.files.length - a.place.files.length || b.noted - a.noted);
  const pages = Math.ceil(parts.length / MAX_TILES);
  const first = pageAsked(pages) * MAX_TILES;
  const tiles = parts.slice(first, first + MAX_TILES).map((it) => tileOf(it.place));
  const byStanding = (/** @type {Standing} */ state) =>
    figure(standingAs(whole.notes, state).length, state, { in: folder, state }, state);
  const line = (/** @type {Tile} */ tile) =>
    html(
      "li",
      {},
      html("a", { class: "file", href: addressOfTile(tile) }, tile.path.slice(folder.length)),
      coverageBar(tile),
      html("span", { class: "quiet" }, tally(tile.notes)),
    );
  return html(
    "article",
    { class: "overview" },
    breadcrumbs(notebook.name, folder, (path) => listing({ in: path, show: "map" })),
    html(
      "div",
      { class: "figures" },
      figure(whole.notes.length, whole.notes.length === 1 ? "note" : "notes", { in: folder }),
      byStanding("fresh"),
      byStanding("stale"),
      byStanding("unverified"),
    ),
    someOf(`From wider places, applying to ${place}`, inherited, MAX_INHERITED, (note) => noteItem(note)),
    html(
      "p",
      { class: "quiet" },
      `${count(parts.length, "part")}, ${coverage(whole)}.`,
      pager(pages, "the largest first"),
    ),
    map(tiles, folder),
    html("p", { class: "legend" }, legend(), html("span", {}, "The stronger the colour, the more files are noted.")),
    html("ul", { class: "coverage" }, tiles.map(line)),
  );
}
