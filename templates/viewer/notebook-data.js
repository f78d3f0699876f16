// The notes as `kb view` embeds them, and the search over them.

import { embeddedData } from "./page.js";

/**
 * @typedef {object} Claim
 * @property {"summary" | "facet" | "behavior" | "step" | "anchor" | "invariant"} part
 * @property {string} [name]
 * @property {string} text
 * @property {string} path Where its code is today.
 * @property {string[]} [symbols]
 * @property {string[]} [flows]
 * @property {string} state
 * @property {string} label
 * @property {string} [diff]
 */

/**
 * @typedef {object} Change
 * @property {string} time
 * @property {string} what
 * @property {string} [commit]
 * @property {string[]} [fields]
 */

/**
 * @typedef {object} Note
 * @property {string} id
 * @property {"file" | "flow" | "lesson"} type
 * @property {string} sort Its type, or a lesson's kind.
 * @property {string[]} [marks] That it is private, or disputed.
 * @property {string} title
 * @property {string} state Its weakest claim's, or how it was withdrawn.
 * @property {string} updated
 * @property {string} [supersededBy]
 * @property {string} text
 * @property {Claim[]} claims
 * @property {{ heading: string, items: string[] }[]} [lists] Its fields that are lists of sentences.
 * @property {[string, string][]} [features]
 * @property {string[]} [aliases]
 * @property {string[]} [searchesFor]
 * @property {string[]} [liveLabels] The labels of what it rests on besides code.
 * @property {Change[]} history Latest first.
 * @property {number} edits
 */

/** @typedef {{ name: string, checked: string, shared: boolean, files: string[], notes: Note[] }} Notebook */
/** @typedef {"fresh" | "stale" | "unverified" | "withdrawn"} Standing */

export const notebook = /** @type {Notebook} */ (embeddedData());
export const noteById = new Map(notebook.notes.map((note) => [note.id, note]));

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
 * @param {Note} note
 * @returns {string} All that it says.
 */
function wording(note) {
  const claims = note.claims.flatMap((it) => [it.text, it.path, it.name ?? "", ...(it.symbols ?? [])]);
  const statements = (note.lists ?? []).flatMap((list) => list.items);
  return [note.text, ...claims, ...statements, ...(note.searchesFor ?? [])].join("\n");
}

/**
 * @param {Note} note
 * @returns {string[]} The ids that it refers to, each once.
 */
export function linksOf(note) {
  const written = [...wording(note).matchAll(/\[\[([\w-]+)\]\]/g)].map((match) => match[1]);
  const stored = [...note.claims.flatMap((it) => it.flows ?? []), ...(note.features ?? []).map(([id]) => id)];
  return [...new Set([...written, ...stored, note.supersededBy ?? ""])].filter(
    (id) => id !== note.id && noteById.has(id),
  );
}

/**
 * @param {string} text
 * @returns {string} Without case and accents.
 */
function folded(text) {
  return text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "");
}

const searchable = notebook.notes.map((note) => ({
  note,
  names: folded([note.title, note.id, ...(note.aliases ?? [])].join("\n")),
  rest: folded(wording(note)),
}));

/**
 * @param {string} query
 * @returns {Note[]} Those that hold every word, first those with the most in their names.
 */
export function search(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  return searchable
    .filter(({ names, rest }) => words.every((word) => names.includes(word) || rest.includes(word)))
    .map(({ note, names }) => ({ note, named: words.filter((word) => names.includes(word)).length }))
    .sort((a, b) => b.named - a.named)
    .map(({ note }) => note);
}

/**
 * @param {Note} note
 * @param {string} place A file, or a folder with its slash.
 * @returns {boolean}
 */
export function isAbout(note, place) {
  return !place || note.claims.some(({ path }) => (place.endsWith("/") ? path.startsWith(place) : path === place));
}
