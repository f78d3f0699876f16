// Finds and ranks notes as `kb search` does, from the table of `src/notebook/matching/search.rs`.

import { standing } from "./cards.js";
import { stem } from "./stem.js";
import { noteById, notebook, wording } from "./notebook-data.js";

/** @import { Note } from "./notebook-data.js" */

const UNSPACED = String.raw`[\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{3134f}]`;
const LETTER = String.raw`[\p{Alphabetic}\p{N}\p{M}_]`;
const WORD = new RegExp(String.raw`(?:(?=${UNSPACED})${LETTER}\p{M}*)+|(?:(?!${UNSPACED})${LETTER})+`, "gu");
const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, "u");
/** At an underscore or a capital, but not before the last letter of `URLs`. */
const PART_END = /_|(?<=\p{Ll})(?=\p{Lu})|(?=\p{Lu}\p{Ll})(?!.s(?!\p{Ll}))/u;
const MIN_PREFIX_BYTES = 4;
const PREFIX_SHARE = 0.4;
const RELEVANCE_FLOOR = 0.25;
const [K1, B, K3] = [1.2, 0.75, 7];

const table = notebook.search;
const postings = new Map(Object.entries(table.terms));
const declared = new Map(Object.entries(table.declared));
const stopWords = new Set(table.stopWords.split(" "));

/**
 * @param {string} typed
 * @returns {string[]}
 */
function termsOf(typed) {
  const word = typed.normalize("NFKC");
  if (STARTS_UNSPACED.test(word)) {
    const letters = [...word];
    return letters.length === 1 ? letters : letters.slice(1).map((letter, before) => letters[before] + letter);
  }
  const parts = word.split(PART_END).filter(Boolean);
  return [...(parts.length > 1 ? [parts.join("")] : []), ...parts].map((piece) => stem(piece.toLowerCase()));
}

/**
 * @param {string} term
 * @returns {Float32Array} How much of it each note has.
 */
function countsOf(term) {
  const counts = new Float32Array(table.ids.length);
  const add = (/** @type {number} */ share, /** @type {number[]} */ pairs = []) => {
    for (let at = 0; at < pairs.length; at += 2) counts[pairs[at]] += share * pairs[at + 1];
  };
  add(1, postings.get(term));
  add(1, declared.get(term));
  const isLoneLetter = STARTS_UNSPACED.test(term) && [...term].length === 1;
  const isPrefix = new TextEncoder().encode(term).length >= MIN_PREFIX_BYTES && !/\d$/.test(term);
  for (const [other, pairs] of postings) {
    if (other === term) continue;
    if (isLoneLetter && other.includes(term)) add(1, pairs);
    if (!isLoneLetter && isPrefix && other.startsWith(term)) add(PREFIX_SHARE, pairs);
  }
  return counts;
}

/**
 * @param {string} query
 * @returns {Map<string, number>} Its terms, with how often each stands in it.
 */
function repeatsIn(query) {
  const words = query.match(WORD) ?? [];
  const telling = words.filter((word) => !stopWords.has(word.toLowerCase()));
  const repeats = new Map();
  for (const term of (telling.length > 0 ? telling : words).flatMap(termsOf)) {
    repeats.set(term, (repeats.get(term) ?? 0) + 1);
  }
  return repeats;
}

/**
 * @param {string} query
 * @returns {Note[]} By BM25, the best first.
 */
function ranked(query) {
  const scores = new Float32Array(table.ids.length);
  const meanLength = table.lengths.reduce((sum, length) => sum + length, 0) / scores.length;
  for (const [term, repeats] of repeatsIn(query)) {
    const counts = countsOf(term);
    const rarity = Math.log((scores.length + 1) / (counts.filter(Boolean).length + 0.5));
    const weight = (rarity * repeats * (K3 + 1)) / (K3 + repeats);
    counts.forEach((held, note) => {
      scores[note] += (weight * held * (K1 + 1)) / (held + K1 * (1 - B + (B * table.lengths[note]) / meanLength));
    });
  }
  /** @type {{ note: Note, score: number, isActive: boolean }[]} */
  const hits = [];
  for (const [number, score] of scores.entries()) {
    const note = noteById.get(table.ids[number]);
    if (note && score > 0) hits.push({ note, score, isActive: standing(note.state) !== "withdrawn" });
  }
  hits.sort((a, b) => Number(b.isActive) - Number(a.isActive) || b.score - a.score);
  return hits.filter((hit) => hit.score >= hits[0].score * RELEVANCE_FLOOR).map((hit) => hit.note);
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

/** @type {string[] | undefined} */
let foldedNotes;

/**
 * A word that is half typed matches no term, so then any notes that hold the letters will do.
 * @param {string} query
 * @returns {Note[]}
 */
export function search(query) {
  if (!query.trim()) return notebook.notes;
  const hits = ranked(query);
  if (hits.length > 0) return hits;
  const texts = (foldedNotes ??= notebook.notes.map((note) => folded(wording(note))));
  const pieces = folded(query).match(WORD) ?? [query.trim()];
  return notebook.notes.filter((_, at) => pieces.every((piece) => texts[at].includes(piece)));
}
