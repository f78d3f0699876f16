// The notes as `kb view` embeds them.

import { embeddedData } from "./page.js";
import { standing } from "./cards.js";

/** @import { Header } from "./page.js" */
/** @import { Card } from "./cards.js" */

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
 * @property {boolean} [fileGone]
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
 * @typedef {object} Details
 * @property {"file" | "flow" | "lesson"} type
 * @property {string} updated
 * @property {string} [supersededBy]
 * @property {string} text
 * @property {Claim[]} claims
 * @property {{ heading: string, items: string[] }[]} [lists] Its fields that are lists of sentences.
 * @property {[string, string][]} [features]
 * @property {string[]} [aliases]
 * @property {string[]} [searchesFor]
 * @property {string[]} [liveLabels] The labels of what it rests on besides code.
 * @property {string[]} [appliesTo]
 * @property {number} [misses] For a noisy note, the tasks in a row that it came to in vain.
 * @property {string} [confirm] The command that confirms it, if it is in doubt and one is enough.
 * @property {string} withdraw The command that retracts it.
 * @property {Change[]} history Latest first.
 * @property {number} edits
 */

/**
 * @typedef {object} SearchTable
 * @property {string[]} ids
 * @property {number[]} lengths
 * @property {Record<string, number[]>} terms For each, a note's number and then its count, and so on.
 * @property {Record<string, number[]>} declared
 * @property {string} stopWords
 */

/** @typedef {Card & Details} Note */
/** @typedef {Header & { shared: boolean, files: string[], notes: Note[], search: SearchTable }} Notebook */

export const notebook = /** @type {Notebook} */ (embeddedData());
export const noteById = new Map(notebook.notes.map((note) => [note.id, note]));
export const activeNotes = notebook.notes.filter((note) => standing(note.state) !== "withdrawn");

/** @type {Map<string, (note: Note) => boolean>} What a person may want to pick notes by. */
export const TRAITS = new Map([
  ["broken", (note) => Boolean(note.breach)],
  ["disputed", (note) => Boolean(note.marks?.includes("disputed"))],
  ["noisy", (note) => Boolean(note.misses)],
  ["private", (note) => isPrivate(note)],
  ["shared", (note) => !isPrivate(note)],
]);

/**
 * @param {Note} note
 * @returns {boolean} Whether any of it is.
 */
function isPrivate(note) {
  return !notebook.shared || Boolean(note.marks?.some((mark) => mark.endsWith("private")));
}

/**
 * @param {Note} note
 * @param {string} trait
 * @returns {boolean}
 */
export function has(note, trait) {
  return TRAITS.get(trait)?.(note) ?? true;
}

/**
 * @param {Note} note
 * @returns {string} All that it says.
 */
export function wording(note) {
  const claims = note.claims.flatMap((it) => [it.text, it.path, it.name ?? "", ...(it.symbols ?? [])]);
  const statements = (note.lists ?? []).flatMap((list) => list.items);
  const names = [note.title, note.id, note.aliases ?? [], note.appliesTo ?? [], note.searchesFor ?? []].flat();
  return [...names, note.text, ...claims, ...statements].join("\n");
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
