// The notebook page: filters, keys, and which of its parts to show.

import { address, asked, count, dated, html, part, startPage } from "./page.js";
import { startNavigation } from "./navigation.js";
import { isAbout, standing, tally } from "./cards.js";
import { TRAITS, activeNotes, has, noteById, notebook } from "./notebook-data.js";
import { search } from "./search.js";
import { currentRow, drawRows, firstChoice, forgetCurrent, showList, stepOn } from "./notebook-list.js";
import { listing, mapPage } from "./notebook-map.js";
import { notePage } from "./notebook-note.js";
import { homePage } from "./notebook-home.js";

/** @import { Note } from "./notebook-data.js" */

const FILTERS = ["q", "type", "state", "is", "in"];
const searchBox = startPage(notebook.name, "notebook");
/** @type {Map<string, number>} For the overview and the maps, which closing a note returns to. */
const scrolledIn = new Map();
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
  const isMap = asked("show") === "map" || place !== "";
  const page = note ? notePage(note) : isMap ? mapPage(place) : homePage();
  if (id && !note) page.prepend(html("p", { class: "lead", role: "alert" }, `There is no note ${id}.`));
  const subject = note?.id ?? (isMap ? `/${place}#${asked("page")}` : "");
  scrolledIn.set(shownInMain, part("main").scrollTop);
  const scrolled = note && subject !== shownInMain ? 0 : (scrolledIn.get(subject) ?? 0);
  const back = html("a", { class: "back", href: address({ note: "", show: "list" }) }, "← All notes");
  part("main").replaceChildren(note ? back : "", page);
  part("main").scrollTop = scrolled;
  shownInMain = subject;
  // A narrow screen has room for one of the two.
  const wantsList = asked("show") === "list" || (!asked("show") && FILTERS.some(asked));
  document.body.dataset.showing = wantsList && !id ? "list" : "main";
}

function draw() {
  const place = asked("in");
  const found = search(asked("q")).filter((note) => isAbout(note, place));
  const filtered = (/** @type {Record<string, string>} */ changes) => {
    const [type, state, trait] = ["type", "state", "is"].map((key) => changes[key] ?? asked(key));
    const hasState = (/** @type {Note} */ note) =>
      state ? standing(note.state) === state : asked("q").trim() !== "" || standing(note.state) !== "withdrawn";
    return found.filter((note) => (!type || note.type === type) && hasState(note) && has(note, trait));
  };
  const notes = filtered({});
  drawFilter("type", ["file", "flow", "lesson"], (type) => filtered({ type }).length);
  drawFilter("state", ["fresh", "stale", "unverified", "withdrawn"], (state) => filtered({ state }).length);
  const traits = [...TRAITS.keys()].filter((it) => it === asked("is") || activeNotes.some((note) => has(note, it)));
  drawFilter("is", traits, (trait) => filtered({ is: trait }).length);
  const within = html(
    "a",
    { class: "chip file", href: address({ in: "" }), title: "List the notes on all files" },
    `${place} ✕`,
  );
  part("tally").replaceChildren(count(notes.length, "note"), ...(place ? [" in ", within] : []));
  part("to-list").setAttribute("href", address({ note: "", show: "list" }));
  part("to-map").setAttribute("href", listing({ in: place, show: "map" }));
  part("other-page").setAttribute("href", `${notebook.otherPage}#${new URLSearchParams({ at: place })}`);
  if (searchBox.value !== asked("q")) searchBox.value = asked("q");
  drawMain();
  showList(notes);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target === searchBox;
  const isInList = part("list").contains(/** @type {Node} */ (event.target));
  const isAdrift = event.target === document.body;
  if (isAdrift && asked("note") && event.key.startsWith("Arrow")) return part("main").focus();
  /** @type {Record<string, number>} */
  const steps = {
    ...(isTyping || isInList || isAdrift ? { ArrowDown: 1, ArrowUp: -1 } : {}),
    ...(isTyping ? {} : { j: 1, k: -1 }),
  };
  const step = steps[event.key];
  if (step) {
    event.preventDefault();
    const note = stepOn(step);
    // Where a note would take the list's place, the arrows only move the focus.
    const isListAlone = part("main").offsetParent === null;
    if (isAdrift || isListAlone) currentRow().focus();
    if (note && !isListAlone) change({ note: note.id });
  } else if (event.key === "Enter" && isTyping) {
    change({ note: firstChoice()?.id ?? asked("note") });
    content().focus();
  } else if (event.key === "Escape") {
    change(asked("note") && !isTyping ? { note: "" } : { q: "" });
    if (!isTyping && part("main").offsetParent === null) content().focus();
  }
}

/** @returns {HTMLElement} */
function content() {
  return part("main").offsetParent === null ? currentRow() : part("main");
}

const viewCommand = html("code", {}, "coldstart kb view");
part("checked").append("Checked ", dated(notebook.checked), ". To refresh, run ", viewCommand);
part("checked").append(" or any other kb command, and reload.");
if (!notebook.otherPage) part("checked").append(" ", html("code", {}, "coldstart graph"), " adds the graph.");
part("other-page").hidden = !notebook.otherPage;
part("size").textContent = `${count(notebook.files.length, "file")}, ${tally(activeNotes)}`;
part("nothing").textContent =
  activeNotes.length > 0 ? "No note fits. Try other words, or turn a filter off." : "There are no notes.";
searchBox.addEventListener("input", () => {
  forgetCurrent();
  change({ q: searchBox.value, ...(innerWidth <= 800 ? { note: "", show: "list" } : {}) });
});
part("list").addEventListener("scroll", drawRows);
addEventListener("resize", drawRows);
document.addEventListener("keydown", onKey);
startNavigation(draw, content, [part("main"), part("list")]);
