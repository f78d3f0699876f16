// One note: its claims with their labels, the code that changed, its links and its history.

import { address, count, html, section } from "./page.js";
import { someOf } from "./navigation.js";
import { standing, icon, signOf } from "./cards.js";
import { activeNotes, has, linksOf, noteById } from "./notebook-data.js";
import { choicesFor } from "./notebook-choices.js";

/** @import { Child } from "./page.js" */
/** @import { Change, Claim, Note } from "./notebook-data.js" */

const MAX_NEIGHBOURS = 12;

/**
 * @param {string} id
 * @returns {Child}
 */
function noteLink(id) {
  const note = noteById.get(id);
  return note ? html("a", { href: address({ note: id }) }, note.title) : `[[${id}]]`;
}

/**
 * Backticks and links to notes are the only markup that is understood.
 * @param {string} text
 * @returns {Child[]}
 */
function prose(text) {
  return text.split(/(`[^`\n]+`|\[\[[\w-]+\]\])/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    return piece.startsWith("`") ? html("code", {}, piece.slice(1, -1)) : noteLink(piece.slice(2, -2));
  });
}

/**
 * @param {string} state
 * @param {string} [label]
 * @returns {HTMLElement}
 */
function badge(state, label = state) {
  return html("span", { class: `badge ${standing(state)}` }, label.replace(/^\[(.*?)\]($| \()/, "$1$2"));
}

/**
 * @param {Claim} claim
 * @param {Note} note
 * @returns {Child}
 */
function codeChanges(claim, note) {
  if (!claim.diff) {
    const command = html("code", {}, `coldstart kb diff ${note.id}`);
    return (
      standing(claim.state) === "stale" &&
      html("p", { class: "quiet" }, "The earlier code is not in this page. Try ", command)
    );
  }
  /** @type {Record<string, string>} */
  const kinds = { "+": "added", "-": "removed", "@": "place" };
  const lines = claim.diff
    .trimEnd()
    .split("\n")
    .map((line) => html("span", { class: kinds[line[0]] }, line));
  return html(
    "details",
    { open: standing(claim.state) === "stale" && "" },
    html("summary", {}, "What changed since it was verified"),
    html("pre", { class: "diff", tabindex: 0 }, html("code", {}, lines)),
  );
}

/**
 * @param {Claim} claim
 * @param {Note} note
 * @returns {HTMLElement}
 */
function claimCard(claim, note) {
  const names =
    claim.part === "summary" ? ["The whole file"] : [...new Set([claim.name ?? [], claim.symbols ?? []].flat())];
  const showsPath = note.type !== "file" || claim.path !== note.title;
  return html(
    "li",
    { class: `claim ${standing(claim.state)}` },
    html(
      "div",
      { class: "claim-head" },
      names.length > 0 && html(claim.part === "summary" ? "strong" : "code", { class: "symbol" }, names.join(", ")),
      showsPath &&
        html(
          "a",
          { class: "file", href: address({ in: claim.path }), title: "List the notes on this file" },
          claim.path,
        ),
      badge(claim.state, claim.label),
    ),
    claim.text && html("p", { class: "prose" }, prose(claim.part === "summary" ? note.text : claim.text)),
    codeChanges(claim, note),
  );
}

/**
 * @param {Change} change
 * @returns {HTMLElement}
 */
function historyItem({ time, what, commit, fields = [] }) {
  return html(
    "li",
    {},
    html("time", {}, time.slice(0, 16).replace("T", " ")),
    html(
      "div",
      {},
      what,
      commit && [" at ", html("code", {}, commit)],
      fields.map((field) => html("div", { class: "quiet" }, field)),
    ),
  );
}

/**
 * @param {Note} note
 * @param {string} [remark]
 * @returns {HTMLElement} A line of a list.
 */
export function noteItem(note, remark = note.sort) {
  return html(
    "li",
    {},
    icon(signOf(note)),
    html("div", {}, noteLink(note.id), " ", html("span", { class: "quiet" }, remark)),
  );
}

/**
 * @param {string} title
 * @param {Note[]} notes
 * @returns {Child}
 */
function related(title, notes) {
  return someOf(title, notes, MAX_NEIGHBOURS, (note) => noteItem(note));
}

/**
 * @param {Note} note
 * @returns {HTMLElement}
 */
export function notePage(note) {
  const cards = (/** @type {string[]} */ ...parts) =>
    note.claims.filter((it) => parts.includes(it.part)).map((it) => claimCard(it, note));
  const isWithdrawn = standing(note.state) === "withdrawn";
  const others = activeNotes.filter((other) => other !== note);
  const sharesAFile = (/** @type {Note} */ other) =>
    other.claims.some(({ path }) => note.claims.some((own) => own.path === path));
  const successor = note.supersededBy
    ? ["Superseded by ", noteLink(note.supersededBy), "."]
    : "Retracted. Agents are not given it.";
  const isDisputed = has(note, "disputed");
  const lists = (note.lists ?? []).map(({ heading, items }) =>
    section(
      heading,
      items.map((text) => html("li", { class: "prose" }, prose(text))),
      "bullets",
    ),
  );
  const choices = isWithdrawn ? undefined : choicesFor(note);
  return html(
    "article",
    {},
    html("h2", { class: note.type === "file" && "file" }, note.title),
    html(
      "p",
      { class: "quiet" },
      [note.sort, ...(note.marks ?? []), `updated ${note.updated.slice(0, 10)}`].join(" · "),
    ),
    html(
      "div",
      { class: "kicker" },
      badge(note.state, note.breach ? "broken" : note.state),
      isDisputed && badge("changed", "disputed"),
      choices?.buttons,
    ),
    choices?.panel,
    note.misses !== undefined && html("p", { class: "quiet" }, `Noisy: ${whyNoisy(note)}.`),
    // The rival texts are the first list.
    isDisputed && lists[0],
    isWithdrawn && html("p", { class: "lead" }, successor),
    note.text &&
      !note.claims.some((it) => it.part === "summary") &&
      html("p", { class: "prose lead" }, prose(note.text)),
    ...(note.liveLabels ?? []).map((label) => html("p", {}, badge(note.state, label))),
    section(
      "Applies to",
      (note.appliesTo ?? []).map((place) => html("li", { class: "file" }, place)),
      "tags",
    ),
    section("What it claims", cards("summary", "facet", "behavior"), "claims"),
    section("Steps", cards("step"), "claims steps"),
    section("It rests on", cards("anchor", "invariant"), "claims"),
    lists.slice(Number(isDisputed)),
    section(
      "Part of",
      (note.features ?? []).map(([id, role]) => html("li", {}, noteLink(id), ` ${role}`)),
      "bullets",
    ),
    section(
      "It searches for",
      (note.searchesFor ?? []).map((term) => html("li", {}, term)),
      "tags",
    ),
    section(
      "Also called",
      (note.aliases ?? []).map((alias) => html("li", {}, alias)),
      "tags",
    ),
    related(
      "Links to",
      linksOf(note).flatMap((id) => noteById.get(id) ?? []),
    ),
    related(
      "Linked from",
      others.filter((other) => linksOf(other).includes(note.id)),
    ),
    related("On the same files", others.filter(sharesAFile)),
    section(`History (${count(note.edits, "record")}, times in UTC)`, note.history.map(historyItem), "history"),
    html("p", { class: "quiet command" }, html("code", {}, `coldstart kb show ${note.id}`)),
  );
}

/**
 * @param {Note} note
 * @returns {string}
 */
export function whyNoisy(note) {
  return `came with ${count(note.misses ?? 0, "task")} in a row that never touched its code`;
}
