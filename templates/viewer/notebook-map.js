// The overview: a folder's parts as tiles, sized by their files and coloured by their notes.

import { address, breadcrumbs, count, html } from "./page.js";
import { folderAt, isFolder, placesIn } from "./folders.js";
import { isAbout, notebook, standing } from "./notebook-data.js";

/** @typedef {{ path: string, isFolder: boolean, files: number, noted: number, stale: number }} Tile */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const MAX_TILES = 48;
const MAP = { x: 0, y: 0, width: 200, height: 100 };

const allClaims = notebook.notes.flatMap((note) => note.claims);
const notedPaths = new Set(allClaims.map((claim) => claim.path));
const stalePaths = new Set(allClaims.filter((claim) => standing(claim.state) === "stale").map((claim) => claim.path));

/**
 * @param {import("./folders.js").Place} place
 * @returns {Tile}
 */
function tileOf(place) {
  const among = (/** @type {Set<string>} */ paths) =>
    place.files.filter((file) => paths.has(notebook.files[file])).length;
  return {
    path: place.path,
    isFolder: isFolder(place),
    files: place.files.length,
    noted: among(notedPaths),
    stale: among(stalePaths),
  };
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
 * @returns {string}
 */
function summary(tile) {
  if (!tile.isFolder) return tile.stale ? "stale" : tile.noted ? "noted" : "no note";
  return `${tile.noted} of ${count(tile.files, "file")} noted${tile.stale ? `, ${tile.stale} stale` : ""}`;
}

/**
 * @param {Tile} tile
 * @returns {HTMLElement}
 */
function coverageBar(tile) {
  const share = (/** @type {string} */ kind, /** @type {number} */ files) => {
    const piece = html("span", { class: kind, hidden: files === 0 && "" });
    piece.style.width = `${(100 * files) / tile.files}%`;
    return piece;
  };
  return html("span", { class: "bar" }, share("fresh", tile.noted - tile.stale), share("stale", tile.stale));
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
    const link = html(
      "a",
      {
        class: `tile ${tile.stale ? "stale" : "fresh"}`,
        href: address({ in: tile.path, show: tile.isFolder ? "map" : "" }),
        title: `${tile.path}: ${summary(tile)}`,
        tabindex: -1,
      },
      html("strong", {}, tile.path.slice(folder.length)),
      html("span", {}, summary(tile)),
    );
    const { x, y, width, height } = boxes[at];
    Object.assign(link.style, { left: `${x / 2}%`, top: `${y}%`, width: `${width / 2}%`, height: `${height}%` });
    link.style.setProperty("--covered", `${tile.noted ? 12 + 33 * Math.sqrt(tile.noted / tile.files) : 0}%`);
    return link;
  };
  return html("div", { class: "map", "aria-hidden": "true" }, tiles.map(draw));
}

/**
 * @param {string} folder
 * @returns {HTMLElement}
 */
export function mapPage(folder) {
  const here = folderAt(notebook.files, folder);
  const whole = tileOf(here);
  const tiles = placesIn(notebook.files, here).map(tileOf);
  tiles.sort((a, b) => b.files - a.files || b.stale - a.stale || b.noted - a.noted);
  const shown = tiles.slice(0, MAX_TILES);
  const notes = notebook.notes.filter((note) => standing(note.state) !== "withdrawn" && isAbout(note, folder));
  const figure = (/** @type {string} */ value, /** @type {string} */ meaning, /** @type {string} */ state) =>
    html("a", { class: `figure ${state}`, href: address({ state, show: "" }) }, html("strong", {}, value), meaning);
  const standingAs = (/** @type {string} */ wanted) =>
    notes.filter((note) => standing(note.state) === wanted).length.toLocaleString("en");
  const line = (/** @type {Tile} */ tile) =>
    html(
      "li",
      {},
      html(
        "a",
        { class: "file", href: address({ in: tile.path, show: tile.isFolder ? "map" : "" }) },
        tile.path.slice(folder.length),
      ),
      coverageBar(tile),
      html("span", { class: "quiet" }, summary(tile)),
    );
  const key = (/** @type {string} */ kind, /** @type {string} */ meaning) =>
    html("span", {}, html("span", { class: `swatch ${kind}` }), meaning);
  return html(
    "article",
    { class: "overview" },
    breadcrumbs(notebook.name, folder, (path) => address({ in: path, show: "map" })),
    html(
      "div",
      { class: "figures" },
      figure(`${whole.noted.toLocaleString("en")} of ${whole.files.toLocaleString("en")}`, "files have a note", ""),
      figure(standingAs("fresh"), "notes hold", "fresh"),
      figure(standingAs("stale"), "are stale", "stale"),
      figure(standingAs("unverified"), "were never verified", "unverified"),
    ),
    map(shown, folder),
    html(
      "p",
      { class: "legend" },
      key("none", "no notes"),
      key("fresh", "noted; the stronger, the more"),
      key("stale", "code changed under a note"),
    ),
    html(
      "ul",
      { class: "coverage" },
      tiles
        .filter((tile, at) => at < MAX_TILES || tile.noted)
        .slice(0, 500)
        .map(line),
    ),
    tiles.length > MAX_TILES &&
      html(
        "p",
        { class: "quiet" },
        `The map shows ${MAX_TILES} of ${tiles.length} entries; the list adds those with notes.`,
      ),
  );
}
