// The list of notes. Only the rows in view exist, so its length costs nothing.

import { address, asked, html, part } from "./page.js";
import { stateIcon } from "./cards.js";

/** @import { Note } from "./notebook-data.js" */

const ROW_HEIGHT = 68;
const SPARE_ROWS = 10;

/** @type {Note[]} */
let listed = [];
/** @type {Map<number, HTMLElement>} */
const rows = new Map();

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
    stateIcon(note.state),
    html("span", { class: note.type === "file" ? "title path" : "title" }, html("bdi", {}, note.title)),
    html("span", { class: "sort" }, [note.breach && "broken", ...marks, note.sort].filter(Boolean).join(", ")),
    html("span", { class: "gist" }, gist.slice(0, 200).replaceAll("`", "")),
  );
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
  const open = notes.findIndex((note) => note.id === asked("note"));
  if (open >= 0) {
    const top = open * ROW_HEIGHT;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  }
  drawRows();
  if (hadFocus) rows.get(open)?.focus({ preventScroll: true });
}

/**
 * @param {number} step
 * @returns {Note | undefined} The note so many rows from the open one.
 */
export function neighbour(step) {
  return listed[listed.findIndex((note) => note.id === asked("note")) + step];
}
