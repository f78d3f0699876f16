// What both pages know of a note. They count by these functions alone, and so agree.

import { count, html, svg } from "./page.js";

/**
 * @typedef {object} Card
 * @property {string} id
 * @property {string} sort Its type, or a lesson's kind.
 * @property {string[]} [marks] That it is private or disputed, and whose word it is.
 * @property {string} title
 * @property {string} state Its weakest claim's, or how it was withdrawn.
 * @property {string} [breach] The label of what contradicts it.
 * @property {string[]} places The files that it rests on, and the files and folders that its address names.
 * @property {string[]} [reach] The files and folders to all of which it applies.
 */
/** @typedef {"fresh" | "stale" | "unverified" | "withdrawn"} Standing */
/** @typedef {Standing | "disputed"} Sign */

/** A tick, an exclamation mark, a cross, a question mark and a bar, for those who cannot go by colour. */
export const GLYPHS = {
  fresh: "M-3.4,0.2l2.4,2.5l4.4,-5",
  stale: "M0,-3.8v4.2M0,3.6v0.1",
  disputed: "M-2.8,-2.8l5.6,5.6M2.8,-2.8l-5.6,5.6",
  unverified: "M-2.2,-1.8a2.2,2.2 0 1 1 2.2,2.3M0,3.7v0.1",
  withdrawn: "M-3.4,0h6.8",
};

/** @type {Map<Sign, string>} What the sign of a place says of its notes, the weakest first. */
const MEANINGS = new Map([
  ["stale", "a note is stale"],
  ["disputed", "disputed"],
  ["unverified", "unverified"],
  ["fresh", "all are fresh"],
]);

/**
 * @param {string} state
 * @returns {Standing}
 */
export function standing(state) {
  if (["fresh", "intact", "moved"].includes(state)) return "fresh";
  if (["changed", "missing"].includes(state)) return "stale";
  return state === "unverified" ? state : "withdrawn";
}

/**
 * @param {Card} note
 * @param {string} place A file, or a folder with its slash. The root is empty.
 * @returns {boolean}
 */
export function isAbout(note, place) {
  return !place || note.places.some((path) => (place.endsWith("/") ? path.startsWith(place) : path === place));
}

/**
 * @param {Card} note
 * @param {string} place
 * @returns {boolean} Whether it applies there, although it belongs to a wider place.
 */
export function reaches(note, place) {
  const holds = (/** @type {string} */ outer, /** @type {string} */ inner) =>
    outer.endsWith("/") ? inner.startsWith(outer) : inner === outer;
  return !isAbout(note, place) && Boolean(note.reach?.some((it) => holds(it, place) || holds(place, it)));
}

/**
 * @param {Card} note
 * @returns {Sign} A dispute shows, unless the note is stale too.
 */
export function signOf(note) {
  const own = standing(note.state);
  return own !== "stale" && note.marks?.includes("disputed") ? "disputed" : own;
}

/**
 * @template {Card} T
 * @param {T[]} notes
 * @param {Standing} wanted
 * @returns {T[]}
 */
export function standingAs(notes, wanted) {
  return notes.filter((note) => standing(note.state) === wanted);
}

/**
 * @param {Card[]} notes
 * @returns {Sign | undefined}
 */
export function weakestOf(notes) {
  const signs = new Set(notes.map(signOf));
  return [...MEANINGS.keys()].find((sign) => signs.has(sign));
}

/** @returns {HTMLElement[]} */
export function legend() {
  return [...MEANINGS].map(([sign, meaning]) => html("span", {}, icon(sign), meaning));
}

/**
 * @param {Card[]} notes
 * @returns {string} Such as "3 notes, 1 stale".
 */
export function tally(notes) {
  if (notes.length === 0) return "no notes";
  const parts = [count(notes.length, "note")];
  for (const wanted of /** @type {Standing[]} */ (["stale", "unverified"])) {
    const found = standingAs(notes, wanted).length;
    if (found > 0) parts.push(`${found.toLocaleString("en")} ${wanted}`);
  }
  return parts.join(", ");
}

/**
 * @param {Sign} kind
 * @returns {SVGElement}
 */
export function icon(kind) {
  return svg(
    "svg",
    { class: `icon ${kind}`, viewBox: "-8 -8 16 16", role: "img", "aria-label": kind },
    svg("circle", { r: 7.5 }),
    svg("path", { class: "glyph", d: GLYPHS[kind] }),
  );
}
