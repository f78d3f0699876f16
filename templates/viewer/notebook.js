// The notebook page: filters, keys, and which of its parts to show.

import { address, asked, count, html, part, startPage } from "./page.js";
import { folderOf } from "./folders.js";
import { isAbout, noteById, notebook, search, standing } from "./notebook-data.js";
import { drawRows, neighbour, showList } from "./notebook-list.js";
import { mapPage } from "./notebook-map.js";
import { notePage } from "./notebook-note.js";

/** @import { Note } from "./notebook-data.js" */

const searchBox = startPage(notebook.name, "notebook");
let shownInMain = "";

/**
 * Typing and moving down the list leave no trail for the back button.
 * @param {Record<string, string>} changes
 */
function change(changes) {
  history.replaceState(null, "", address(changes));
  draw();
}

/**
 * @param {string} key
 * @param {string[]} values
 * @param {(value: string) => number} notesWith
 */
function drawFilter(key, values, notesWith) {
  const button = (/** @type {string} */ value) => {
    const isOn = asked(key) === value;
    const chip = html(
      "button",
      { class: "chip", id: `${key}-${value}`, "aria-pressed": String(isOn) },
      value,
      html("small", {}, String(notesWith(value))),
    );
    chip.addEventListener("click", () => {
      change({ [key]: isOn ? "" : value });
      part(chip.id).focus();
    });
    return chip;
  };
  part(key).replaceChildren(...values.map(button));
}

function drawMain() {
  const [id, place] = [asked("note"), asked("in")];
  const note = noteById.get(id);
  const folder = place.endsWith("/") ? place : folderOf(place);
  const page = note ? notePage(note) : mapPage(folder);
  if (id && !note) page.prepend(html("p", { class: "lead", role: "alert" }, `There is no note ${id}.`));
  const subject = note?.id ?? `/${folder}`;
  const scrolled = subject === shownInMain ? part("main").scrollTop : 0;
  part("main").replaceChildren(
    html("a", { class: "back", href: address({ note: "", show: "" }) }, "← All notes"),
    page,
  );
  [part("main").scrollTop, shownInMain] = [scrolled, subject];
  document.body.dataset.showing = id || asked("show") === "map" ? "main" : "list";
}

function draw() {
  const [type, state, place] = [asked("type"), asked("state"), asked("in")];
  const found = search(asked("q")).filter((note) => isAbout(note, place));
  const hasType = (/** @type {Note} */ note, wanted = type) => !wanted || note.type === wanted;
  const hasState = (/** @type {Note} */ note, wanted = state) =>
    wanted ? standing(note.state) === wanted : standing(note.state) !== "withdrawn";
  const notes = found.filter((note) => hasType(note) && hasState(note));
  drawFilter(
    "type",
    ["file", "flow", "lesson"],
    (value) => found.filter((it) => hasType(it, value) && hasState(it)).length,
  );
  drawFilter(
    "state",
    ["fresh", "stale", "unverified", "withdrawn"],
    (value) => found.filter((it) => hasType(it) && hasState(it, value)).length,
  );
  const within = html(
    "a",
    { class: "chip file", href: address({ in: "" }), title: "List the notes on all files" },
    `${place} ✕`,
  );
  part("tally").replaceChildren(count(notes.length, "note"), ...(place ? [" in ", within] : []));
  part("to-map").setAttribute("href", address({ note: "", show: "map" }));
  if (searchBox.value !== asked("q")) searchBox.value = asked("q");
  drawMain();
  showList(notes);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target === searchBox;
  const isReading = part("main").contains(/** @type {Node} */ (event.target));
  /** @type {Record<string, number>} */
  const steps = { ...(isReading ? {} : { ArrowDown: 1, ArrowUp: -1 }), ...(isTyping ? {} : { j: 1, k: -1 }) };
  const step = isTyping && event.key === "Enter" ? Number(!neighbour(0)) : steps[event.key];
  if (step !== undefined) {
    event.preventDefault();
    change({ note: neighbour(step)?.id ?? asked("note") });
    if (event.key === "Enter") part("main").focus();
  } else if (event.key === "Escape") {
    change(asked("note") && !isTyping ? { note: "" } : { q: "" });
  }
}

part("checked").textContent =
  `${notebook.shared ? "shared" : "private"} notebook, checked ${new Date(notebook.checked).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;
searchBox.addEventListener("input", () =>
  change({ q: searchBox.value, show: "", ...(innerWidth <= 800 ? { note: "" } : {}) }),
);
part("list").addEventListener("scroll", drawRows);
addEventListener("resize", drawRows);
addEventListener("hashchange", draw);
document.addEventListener("keydown", onKey);
draw();
