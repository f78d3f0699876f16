// The graph page: a folder or a file in a picture, and what is known of it at the side.

import { address, asked, breadcrumbs, count, html, part, section, startPage } from "./page.js";
import { folderAt, folderOf, isFolder } from "./folders.js";
import { KINDS, MAX_PLACES, degrees, graph, neighboursOf, notesOn, placesToShow, tiesAmong } from "./graph-data.js";
import { picture } from "./graph-picture.js";

/** @import { Child } from "./page.js" */
/** @import { Place } from "./folders.js" */
/** @import { Tie } from "./graph-data.js" */
/** @import { Node } from "./graph-picture.js" */
/** @typedef {{ nodes: Node[], ties: Tie[], pages: number, caption: string }} Scene */

const MAX_LISTED = 12;
const MAX_TIES_LISTED = 5;
const MAX_MATCHES = 50;
const finder = startPage(graph.name, "graph");
const lowerPaths = graph.files.map((path) => path.toLowerCase());

/**
 * @param {string} path
 * @returns {string}
 */
function addressOf(path) {
  return address({ at: path, page: "" });
}

/**
 * @param {number} file
 * @returns {Place}
 */
function filePlace(file) {
  return { path: graph.files[file], files: [file] };
}

/**
 * @param {string} folder
 * @param {number[]} kinds
 * @param {number} page
 * @returns {Scene}
 */
function folderScene(folder, kinds, page) {
  const { places, pages } = placesToShow(folder, page);
  /** @type {Node[]} */
  const nodes = places.map((place, at) => ({
    place,
    label: place.path.slice(folder.length),
    href: addressOf(place.path),
    side: at < places.length / 2 ? -1 : 1,
  }));
  const caption =
    nodes.length > 0
      ? "The strongest links of each are drawn. Point at a name to see all, and open it to go in."
      : "No file of code is here.";
  return { nodes, ties: tiesAmong(places, kinds), pages, caption };
}

/**
 * @param {number} file
 * @param {number[]} kinds
 * @param {number} page
 * @returns {Scene}
 */
function fileScene(file, kinds, page) {
  const { users, used } = neighboursOf(file, kinds);
  const [perSide, folder] = [MAX_PLACES / 2, folderOf(graph.files[file])];
  const node = (/** @type {number} */ other, /** @type {-1 | 0 | 1} */ side) => {
    const path = graph.files[other];
    return {
      place: filePlace(other),
      label: path.startsWith(folder) ? path.slice(folder.length) : path,
      href: addressOf(path),
      side,
    };
  };
  const onPage = (/** @type {number[]} */ files) =>
    files.slice(page * perSide, (page + 1) * perSide).sort((a, b) => a - b);
  const nodes = [
    node(file, 0),
    ...onPage(users).map((other) => node(other, -1)),
    ...onPage(used).map((other) => node(other, 1)),
  ];
  const ties = nodes.slice(1).flatMap(({ place, side }, before) =>
    tiesAmong([nodes[0].place, place], kinds)
      .filter((tie) => !KINDS[tie.kind].isDirected || (tie.from === 0) === side > 0)
      .map((tie) => ({ ...tie, from: tie.from && before + 1, to: tie.to && before + 1 })),
  );
  const caption = `On the left, ${count(users.length, "file")} using it. On the right, ${count(used.length, "file")} that it uses or goes with.`;
  return { nodes, ties, pages: Math.ceil(Math.max(users.length, used.length) / perSide), caption };
}

/**
 * @param {string} path
 * @param {string} remark
 * @param {string} [name]
 * @returns {HTMLElement}
 */
function placeItem(path, remark, name = path.slice(folderOf(path).length)) {
  return html(
    "li",
    {},
    html("a", { class: "file", href: addressOf(path), title: path }, name),
    html("span", { class: "sort" }, remark),
  );
}

/**
 * @param {Place} place
 * @param {Child[]} links
 */
function describe(place, links) {
  const notes = notesOn(place).sort((a, b) => Number(b.isStale) - Number(a.isStale));
  const noteItem = (/** @type {import("./graph-data.js").GraphNote} */ note) =>
    html(
      "li",
      {},
      html("span", { class: `dot ${note.isStale ? "stale" : "fresh"}` }),
      html(
        "div",
        {},
        graph.notebook
          ? html("a", { href: `${graph.notebook}#note=${encodeURIComponent(note.id)}` }, note.title)
          : html("strong", {}, note.title),
        html(
          "div",
          { class: "quiet" },
          `${note.sort}${note.isStale ? ", stale" : ""}. ${note.gist.replaceAll("`", "")}`,
        ),
      ),
    );
  const size = isFolder(place) ? count(place.files.length, "file") : count(degrees[place.files[0]], "link");
  const above = folderOf(place.path);
  const heading = html(
    "h2",
    { class: "file" },
    html("div", { class: "quiet" }, above),
    place.path.slice(above.length) || graph.name,
  );
  part("side").replaceChildren(
    html(
      "div",
      {},
      heading,
      html("p", { class: "quiet" }, `${size}, ${count(notes.length, "note")}`),
      section("Notes", notes.slice(0, MAX_LISTED).map(noteItem), "links"),
      links,
    ),
  );
}

/**
 * @param {Scene} scene
 * @param {number} at
 * @returns {Child[]}
 */
function tiesOf({ nodes, ties }, at) {
  const listed = (
    /** @type {string} */ title,
    /** @type {number} */ kind,
    /** @type {("from" | "to")[]} */ ...ends
  ) => {
    const own = ties.filter((tie) => tie.kind === kind && ends.some((end) => tie[end] === at));
    const item = (/** @type {Tie} */ { from, to, weight }) => {
      const { place, label } = nodes[from === at ? to : from];
      return placeItem(place.path, weight > 1 ? count(weight, "link") : "", label);
    };
    const shown = own.slice(0, MAX_TIES_LISTED).map(item);
    return section(own.length > shown.length ? `${title}, among others` : title, shown, "links");
  };
  const undirected = [listed("Edited with", 2, "from", "to"), listed("Shares a note with", 3, "from", "to")];
  return [
    listed("Imports", 0, "from"),
    listed("Imported by", 0, "to"),
    listed("Calls", 1, "from"),
    listed("Called by", 1, "to"),
    ...undirected,
  ];
}

function drawKinds() {
  const off = asked("hide").split(".").filter(Boolean);
  const chip = (/** @type {{ key: string, name: string }} */ { key, name }) => {
    const button = html(
      "button",
      { class: `chip ${key}`, id: key, "aria-pressed": String(!off.includes(key)) },
      html("span", { class: "stroke" }),
      name,
    );
    button.addEventListener("click", () => {
      history.replaceState(
        null,
        "",
        address({ hide: (off.includes(key) ? off.filter((it) => it !== key) : [...off, key]).join(".") }),
      );
      drawScene();
      part(key).focus();
    });
    return button;
  };
  part("kinds").replaceChildren(...KINDS.map(chip));
  return [...KINDS.keys()].filter((kind) => !off.includes(KINDS[kind].key));
}

function drawScene() {
  const [path, page, kinds] = [asked("at"), Math.max(0, Number(asked("page")) - 1 || 0), drawKinds()];
  const file = graph.files.indexOf(path);
  const folder = path.endsWith("/") ? path : folderOf(path);
  const scene = file >= 0 ? fileScene(file, kinds, page) : folderScene(folder, kinds, page);
  const here = file >= 0 ? filePlace(file) : folderAt(graph.files, folder);
  const hubs = [...here.files].sort((a, b) => degrees[b] - degrees[a]).slice(0, 6);
  const ofHere = () =>
    file >= 0
      ? tiesOf(scene, 0)
      : [
          section(
            "Most linked",
            hubs.map((it) =>
              placeItem(graph.files[it], count(degrees[it], "link"), graph.files[it].split("/").slice(-2).join("/")),
            ),
            "links",
          ),
        ];
  const onPoint = (/** @type {number | undefined} */ at) =>
    at === undefined ? describe(here, ofHere()) : describe(scene.nodes[at].place, tiesOf(scene, at));
  const turn = (/** @type {number} */ to, /** @type {string} */ label) =>
    to >= 0 && to < scene.pages && html("a", { href: address({ page: String(to + 1) }) }, label);
  const pager = html(
    "span",
    { class: "pager" },
    turn(page - 1, "← Previous"),
    `Page ${page + 1} of ${scene.pages}, the most linked first`,
    turn(page + 1, "Next →"),
  );
  part("crumbs").replaceChildren(breadcrumbs(graph.name, folder, addressOf));
  part("caption").replaceChildren(scene.caption, scene.pages > 1 ? pager : "");
  part("picture").replaceChildren(picture(scene.nodes, scene.ties, onPoint));
  onPoint(undefined);
}

function showMatches() {
  const words = finder.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return drawScene();
  const isNamed = (/** @type {number} */ file) =>
    Number(lowerPaths[file].slice(lowerPaths[file].lastIndexOf("/") + 1).startsWith(words[words.length - 1]));
  const files = [...lowerPaths.keys()].filter((file) => words.every((word) => lowerPaths[file].includes(word)));
  files.sort((a, b) => isNamed(b) - isNamed(a) || degrees[b] - degrees[a]);
  const items = files.slice(0, MAX_MATCHES).map((file) => placeItem(graph.files[file], folderOf(graph.files[file])));
  part("side").replaceChildren(
    html("p", { class: "quiet", role: "status" }, `${count(files.length, "file")} found`),
    html("ul", { class: "links matches" }, items),
  );
}

part("size").textContent =
  `${count(graph.files.length, "file")}, ${count(degrees.reduce((sum, links) => sum + links, 0) / 2, "link")}`;
finder.addEventListener("input", showMatches);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target === finder && finder.value.trim()) part("side").querySelector("a")?.click();
  if (event.key === "Escape" && event.target !== finder) location.hash = addressOf(folderOf(asked("at")));
});
addEventListener("hashchange", () => {
  finder.value = "";
  finder.blur();
  drawScene();
});
drawScene();
