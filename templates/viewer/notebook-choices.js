// What a person can do about a note, each as a command or a prompt to copy.

import { copyable, html } from "./page.js";
import { standing } from "./cards.js";
import { has, notebook } from "./notebook-data.js";

/** @import { Note } from "./notebook-data.js" */
/** @typedef {{ label: string, how: string, text: string }} Choice */

const RUN = "Run this in the repository";
const TELL = "Give this to your agent";

/**
 * `kb repair` would offer only to withdraw what has lost its file.
 * @param {Note} note
 * @param {string} text Which text the new note gets.
 * @returns {string}
 */
function rewriting(note, text) {
  return (
    `Run \`coldstart kb show ${note.id}\`. A file of that note is gone. Find where its code is now, and save ${text} ` +
    `there as a new note with \`coldstart kb write --new\`. Then withdraw the old one: \`${note.withdraw}\``
  );
}

/**
 * @param {Note} note
 * @returns {Choice | undefined}
 */
function confirming(note) {
  const label = "Still true";
  if (note.confirm) {
    const how = note.searchesFor
      ? `${RUN}. It leaves the files that match out of the search:`
      : `${RUN}, once you have read the code:`;
    return { label, how, text: note.confirm };
  }
  if (standing(note.state) !== "stale" || has(note, "disputed")) return undefined;
  const text = note.claims.some((claim) => claim.fileGone)
    ? rewriting(note, "the same text")
    : `Run \`coldstart kb repair ${note.id}\`. The note is still true: with the call shown, point it at where its code is now, and keep its text.`;
  return { label, how: `${TELL}, since the note needs more than a new stamp:`, text };
}

/**
 * @param {Note} note
 * @returns {string}
 */
function correction(note) {
  const show = `Run \`coldstart kb show ${note.id}\`.`;
  const repair = `Run \`coldstart kb repair ${note.id}\`.`;
  const write = "send `coldstart kb write` its id with";
  if (has(note, "disputed")) {
    return `${repair} The note has rival texts: read the code, and write the true one with the call shown.`;
  }
  if (note.claims.some((claim) => claim.fileGone)) return rewriting(note, "what is true now");
  if (note.searchesFor) {
    return `${show} Check what is still absent, and ${write} a body and a scope (terms and globs) that say so.`;
  }
  if (standing(note.state) === "stale") {
    return `${repair} Read the code that changed, and correct the note with the call shown.`;
  }
  if (has(note, "noisy")) return `${show} It keeps coming with unrelated tasks: ${write} a narrower title and text.`;
  return `${show} Check it against the code, and ${write} the corrected text.`;
}

/**
 * @param {Note} note An active one.
 * @returns {{ buttons: HTMLElement, panel: HTMLElement }} The panel shows the choice whose button is pressed.
 */
export function choicesFor(note) {
  const whose = notebook.shared && !note.marks?.includes("private") ? "Your whole team's agents" : "Agents";
  const choices = [
    confirming(note),
    { label: "Correct it", how: `${TELL}, with anything that you know:`, text: correction(note) },
    {
      label: "Withdraw it",
      how: `${RUN}. ${whose} no longer get the note, and its history stays:`,
      text: note.withdraw,
    },
  ].filter((choice) => choice !== undefined);
  if (notebook.shared && has(note, "private")) {
    choices.push({ label: "Share it", how: `${RUN}, and commit the result:`, text: `coldstart kb share ${note.id}` });
  }
  if (note.marks?.includes("partly private")) {
    const how = `${RUN}. It erases your private part for good, and leaves the team's:`;
    choices.push({ label: "Drop my part", how, text: `coldstart kb forget --private ${note.id}` });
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
