// What is known of one place: its notes, and all its links, whether or not the picture has room for them.

import { address, count, html } from "./page.js";
import { folderOf, isFolder } from "./folders.js";
import { someOf } from "./navigation.js";
import { reaches, standing, standingAs, icon, signOf, tally } from "./cards.js";
import { degrees, graph, linksAcross, notesOn } from "./graph-data.js";

/** @import { Child } from "./page.js" */
/** @import { Place } from "./folders.js" */
/** @import { GraphNote } from "./graph-data.js" */

const MAX_NOTES_LISTED = 3;
const MAX_FILES_LISTED = 5;

/**
 * @param {string} path
 * @returns {string}
 */
export function addressOf(path) {
  return address({ at: path, page: "" });
}

/**
 * @param {number} file
 * @param {string} remark
 * @returns {HTMLElement}
 */
function fileItem(file, remark) {
  const path = graph.files[file];
  const link = html("a", { class: "file", href: addressOf(path), title: path }, path.split("/").slice(-2).join("/"));
  return html("li", {}, link, html("span", { class: "sort" }, remark));
}

/**
 * @param {GraphNote} note
 * @returns {HTMLElement}
 */
function noteEntry(note) {
  const title = graph.otherPage
    ? html("a", { href: `${graph.otherPage}#note=${encodeURIComponent(note.id)}` }, note.title)
    : html("strong", {}, note.title);
  const words = [...(note.marks ?? []), note.sort, note.breach ? "broken" : standing(note.state)];
  const gist = html("div", { class: "quiet gist" }, `${words.join(", ")}. ${note.gist.replaceAll("`", "")}`);
  return html("li", {}, icon(signOf(note)), html("div", {}, title, gist));
}

/**
 * @param {string} title
 * @param {number[]} ends A file for each link.
 * @returns {Child}
 */
function linkedFiles(title, ends) {
  /** @type {Map<number, number>} */
  const links = new Map();
  for (const file of ends) links.set(file, (links.get(file) ?? 0) + 1);
  const files = [...links].sort((a, b) => b[1] - a[1] || degrees[b[0]] - degrees[a[0]]);
  return someOf(title, files, MAX_FILES_LISTED, ([file, times]) =>
    fileItem(file, times > 1 ? count(times, "link") : ""),
  );
}

/**
 * @param {Place} place
 * @returns {Child}
 */
function mostLinked(place) {
  const files = [...place.files].sort((a, b) => degrees[b] - degrees[a]);
  return someOf("Files, the most linked first", files, MAX_FILES_LISTED, (it) =>
    fileItem(it, count(degrees[it], "link")),
  );
}

/**
 * @param {Place} place
 * @returns {HTMLElement}
 */
export function description(place) {
  const own = notesOn(place);
  const notes = [...standingAs(own, "stale"), ...standingAs(own, "unverified"), ...standingAs(own, "fresh")];
  const size = isFolder(place) ? count(place.files.length, "file") : count(degrees[place.files[0]], "link");
  const inherited = graph.notes.filter((note) => reaches(note, place.path));
  const above = folderOf(place.path);
  const [imports, calls, edited, noted] = graph.links.map((_, kind) => linksAcross(place, kind));
  return html(
    "div",
    {},
    html("h2", { class: "file" }, html("div", { class: "quiet" }, above), place.path.slice(above.length) || graph.name),
    html("p", { class: "quiet" }, `${size}, ${tally(notes)}`),
    someOf("Notes", notes, MAX_NOTES_LISTED, noteEntry),
    linkedFiles("Imports", imports.outward),
    linkedFiles("Imported by", imports.inward),
    linkedFiles("Calls", calls.outward),
    linkedFiles("Called by", calls.inward),
    linkedFiles("Edited with", [...edited.inward, ...edited.outward]),
    linkedFiles("Shares a note with", [...noted.inward, ...noted.outward]),
    someOf("Applying from wider places", inherited, MAX_NOTES_LISTED, noteEntry),
    isFolder(place) && mostLinked(place),
  );
}
