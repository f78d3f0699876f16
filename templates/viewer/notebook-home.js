// The first screen: the notes that need a person, the rules by place, and who sees what.

import { copyable, count, html } from "./page.js";
import { folderOf } from "./folders.js";
import { someOf } from "./navigation.js";
import { standingAs } from "./cards.js";
import { activeNotes, has, notebook } from "./notebook-data.js";
import { noteItem, whyNoisy } from "./notebook-note.js";
import { figure, listing } from "./notebook-map.js";

/** @import { Child } from "./page.js" */
/** @import { Note } from "./notebook-data.js" */

const MAX_OF_A_KIND = 5;
const MAX_PLACES_WITH_RULES = 12;
const EVERYWHERE = "The whole repository";

/**
 * @param {string} trait
 * @returns {Note[]}
 */
function thatAre(trait) {
  return activeNotes.filter((note) => has(note, trait));
}

/** @returns {HTMLElement} */
function welcome() {
  const step = (/** @type {string} */ what, /** @type {string} */ text) => html("li", {}, what, copyable(text));
  return html(
    "article",
    {},
    html("h2", {}, notebook.notes.length > 0 ? "Every note is withdrawn" : "No notes yet"),
    html(
      "p",
      { class: "lead" },
      "A note is something that the code does not show: how to run the tests, what never to do, what broke last time. " +
        "Your coding agent writes one when it learns such a thing, and later agents are handed it when it applies.",
    ),
    html("h3", {}, "To get one"),
    html(
      "ol",
      { class: "first-steps" },
      step("If you have not yet, connect your coding client, and start a new session:", "coldstart init"),
      step(
        "Ask your agent for notes from this repository's history:",
        "Run `coldstart capture --seed`, and follow its instructions.",
      ),
      step("Or tell it a rule of yours, such as:", "From now on, run the tests before each commit."),
    ),
    html(
      "p",
      {},
      "Then reload this page. ",
      html("code", {}, "coldstart kb write"),
      " shows how to write one yourself.",
    ),
  );
}

/** @returns {Child[]} */
function needs() {
  const changed = standingAs(activeNotes, "stale").filter((note) => !note.breach);
  const lists = [
    someOf("Broken", thatAre("broken"), MAX_OF_A_KIND, (note) => noteItem(note, note.breach)),
    someOf("Disputed", thatAre("disputed"), MAX_OF_A_KIND, (note) => noteItem(note, "has rival texts")),
    someOf("Noisy", thatAre("noisy"), MAX_OF_A_KIND, (note) => noteItem(note, whyNoisy(note))),
  ];
  const repair = html("code", {}, "coldstart kb repair");
  const stale = html("a", { href: listing({ state: "stale" }) }, "stale");
  return [
    ...(lists.some(Boolean) ? lists : [html("p", {}, "No note is broken, disputed or noisy.")]),
    changed.length > 0 &&
      html(
        "p",
        { class: "quiet" },
        `${count(changed.length, lists[0] ? "other note" : "note")} went `,
        stale,
        " without being contradicted, and most such notes still hold. Have your agent run ",
        repair,
        " to go through them.",
      ),
  ];
}

/**
 * @param {Note} note
 * @returns {string} Its address, or else the one file or the folder that holds all its code.
 */
function placeOfRule(note) {
  if (note.appliesTo) return note.appliesTo.map((place) => (place === "." ? EVERYWHERE : place)).join(", ");
  let place = note.places[0] ?? "";
  const holds = (/** @type {string} */ path) => path === place || (place.endsWith("/") && path.startsWith(place));
  while (place && !note.places.every(holds)) place = folderOf(place);
  return place || "Several folders";
}

/** @returns {Child} */
function rulesByPlace() {
  /** @type {Map<string, Note[]>} */
  const groups = new Map();
  const rules = activeNotes.filter((note) => note.sort === "rule" || note.appliesTo);
  const isEverywhere = (/** @type {Note} */ note) => Number(note.appliesTo?.includes(".") ?? false);
  rules.sort((a, b) => isEverywhere(b) - isEverywhere(a) || placeOfRule(a).localeCompare(placeOfRule(b)));
  for (const note of rules) {
    const place = placeOfRule(note);
    if (!groups.get(place)?.push(note)) groups.set(place, [note]);
  }
  const item = (/** @type {Note} */ note) => noteItem(note, [note.sort, ...(note.marks ?? [])].join(", "));
  return someOf("Rules by place", [...groups], MAX_PLACES_WITH_RULES, ([place, notes]) =>
    html("li", { class: "place-of-rules" }, html("span", { class: "file" }, place), html("ul", {}, notes.map(item))),
  );
}

/** @returns {Child} */
function audience() {
  if (thatAre("private").length === 0) return false;
  const next = notebook.shared ? "Open one to share it." : "To give them to your team through git:";
  return html(
    "section",
    {},
    html("h3", {}, "Private and shared"),
    html("p", { class: "quiet" }, `Private notes are in this clone alone, and are lost if it is deleted. ${next}`),
    !notebook.shared && copyable("coldstart kb init --commit-notebook"),
  );
}

/** @returns {HTMLElement} */
export function homePage() {
  if (activeNotes.length === 0) return welcome();
  const ofTrait = (/** @type {string} */ trait) => figure(thatAre(trait).length, trait, { is: trait }, "stale");
  return html(
    "article",
    {},
    html("h2", {}, "What needs you"),
    html(
      "div",
      { class: "figures" },
      ["broken", "disputed", "noisy"].map(ofTrait),
      figure(standingAs(activeNotes, "stale").length, "stale in all", { state: "stale" }),
      ["private", "shared"].map((trait) => figure(thatAre(trait).length, trait, { is: trait })),
    ),
    needs(),
    rulesByPlace(),
    audience(),
  );
}
