// What a person can do about a note, each as a command or a prompt to copy.

import { copyable, html } from "./page.js";
import { standing } from "./cards.js";
import { has, notebook } from "./notebook-data.js";

/** @import { Note } from "./notebook-data.js" */
/** @typedef {{ label: string, how: string, text: string }} Choice */

const RUN = "Run this in the repository";
const TELL = "Give this to your agent";

/**
 * @param {Note} note
 * @returns {Choice | undefined}
 */
function confirming(note) {
  const label = "Still true";
  if (note.confirm) return { label, how: `${RUN}, once you have read the code:`, text: note.confirm };
  if (standing(note.state) !== "stale") return undefined;
  const task = note.searchesFor
    ? "Narrow its globs so that they leave out the harmless match, and keep its text."
    : "Point it at where that code is now, and keep its text.";
  const text = `The coldstart note ${note.id} is still true. Run \`coldstart kb repair ${note.id}\`. ${task}`;
  return { label, how: `${TELL}, since the note needs more than a new stamp:`, text };
}

/**
 * @param {Note} note
 * @returns {Choice}
 */
function correcting(note) {
  const write = "with `coldstart kb write`";
  let text = `Run \`coldstart kb show ${note.id}\`, check the note against the code, and correct it ${write}.`;
  if (has(note, "disputed")) {
    text = `Run \`coldstart kb repair ${note.id}\`. The note has rival texts: read the code, and write the true one with the call shown.`;
  } else if (standing(note.state) === "stale") {
    text = `Run \`coldstart kb repair ${note.id}\`. Read the code that changed, and correct the note with the call shown.`;
  } else if (has(note, "noisy")) {
    text = `Run \`coldstart kb show ${note.id}\`. The note keeps coming with unrelated tasks: narrow its title and aliases ${write}.`;
  }
  return { label: "Correct it", how: `${TELL}, with anything that you know:`, text };
}

/**
 * @param {Note} note An active one.
 * @returns {{ buttons: HTMLElement, panel: HTMLElement }} The panel shows the choice whose button is pressed.
 */
export function choicesFor(note) {
  const choices = [
    confirming(note),
    correcting(note),
    { label: "Withdraw it", how: `${RUN}. Agents no longer get the note, and its history stays:`, text: note.withdraw },
  ].filter((choice) => choice !== undefined);
  if (notebook.shared && has(note, "private")) {
    choices.push({ label: "Share it", how: `${RUN}, and commit the result:`, text: `coldstart kb share ${note.id}` });
  }
  const panel = html("div", { id: "choice", hidden: "" });
  const buttons = choices.map(({ label, how, text }) => {
    const button = html("button", { class: "chip", "aria-expanded": "false", "aria-controls": "choice" }, label);
    button.addEventListener("click", () => {
      panel.hidden = button.ariaExpanded === "true";
      for (const other of buttons) other.ariaExpanded = String(other === button && !panel.hidden);
      panel.replaceChildren(html("p", { class: "quiet" }, how), copyable(text));
    });
    return button;
  });
  return { buttons: html("span", { class: "choices", role: "group", "aria-label": "What to do" }, buttons), panel };
}
