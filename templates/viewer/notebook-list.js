// The list of notes. Only the rows in view exist, so its length costs nothing.

import { address, asked, html, part } from "./page.js";
import { icon, signOf } from "./cards.js";

/** @import { Note } from "./notebook-data.js" */

const ROW_HEIGHT = 68;
const SPARE_ROWS = 10;

/** @type {Note[]} */
let listed = [];
/** @type {Map<number, HTMLElement>} */
const rows = new Map();
/** @type {Note | undefined} Where the arrows go on from: the note whose row had the focus, or was open, last. */
let current;

/**
 * @param {Note} note
 * @param {number} at
 * @returns {HTMLElement}
 */
function row(note, at) {
  const gist = note.text || note.claims.find((claim) => claim.text)?.text || "";
  // Whose word it is would leave no room for the title.
  const marks = (note.marks ?? []).filter((mark) => !mark.includes(" by "));
  const link = html(
    "a",
    {
      class: "row",
      href: address({ note: note.id }),
      "data-id": note.id,
      "aria-current": note.id === asked("note") && "true",
    },
    icon(signOf(note)),
    html("span", { class: note.type === "file" ? "title path" : "title" }, html("bdi", {}, note.title)),
    html("span", { class: "sort" }, [note.breach && "broken", ...marks, note.sort].filter(Boolean).join(", ")),
    html("span", { class: "gist" }, gist.slice(0, 200).replaceAll("`", "")),
  );
  link.addEventListener("focus", () => (current = note));
  link.style.top = `${at * ROW_HEIGHT}px`;
  link.style.height = `${ROW_HEIGHT}px`;
  return link;
}

/** Rows that stay in view are kept, and with them the keyboard's focus. */
export function drawRows() {
  const first = Math.max(0, Math.floor(part("list").scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const end = Math.min(listed.length, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
  for (const [at, link] of rows) {
    if (at < first || at >= end) {
      link.remove();
      rows.delete(at);
    }
  }
  for (let at = end - 1; at >= first; at--) {
    if (rows.has(at)) continue;
    const link = row(listed[at], at);
    part("rows").insertBefore(link, rows.get(at + 1) ?? null);
    rows.set(at, link);
  }
}

/** @param {Note[]} notes */
export function showList(notes) {
  const list = part("list");
  const hadFocus = list.contains(document.activeElement);
  if (notes.length !== listed.length || notes.some((note, at) => note !== listed[at])) list.scrollTop = 0;
  listed = notes;
  rows.clear();
  part("rows").replaceChildren();
  part("rows").style.height = `${notes.length * ROW_HEIGHT}px`;
  part("nothing").hidden = notes.length > 0;
  const open = notes.find((note) => note.id === asked("note"));
  current = open ?? current;
  if (open) scrollToCurrent();
  drawRows();
  if (hadFocus) currentRow().focus({ preventScroll: true });
}

function scrollToCurrent() {
  const list = part("list");
  const top = listed.findIndex((note) => note === current) * ROW_HEIGHT;
  if (top >= 0) list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  drawRows();
}

/** @returns {HTMLElement} The list itself, if that row is not in view. */
export function currentRow() {
  return rows.get(listed.findIndex((note) => note === current)) ?? part("list");
}

/**
 * @param {number} step
 * @returns {Note | undefined} The note so many rows from the current one, which it then is.
 */
export function stepOn(step) {
  current = listed[listed.findIndex((note) => note === current) + step] ?? current;
  scrollToCurrent();
  return listed.find((note) => note === current);
}

/** @returns {Note | undefined} The open note if it is listed, or else the first. */
export function firstChoice() {
  return listed.find((note) => note.id === asked("note")) ?? listed[0];
}

/** After a new search, the arrows start from the top. */
export function forgetCurrent() {
  current = undefined;
}
