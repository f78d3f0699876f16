// The graph page: a folder or a file in a picture, and what is known of it at the side.

import { address, asked, breadcrumbs, count, dated, html, pageAsked, pager, part, startPage } from "./page.js";
import { folderAt, folderOf } from "./folders.js";
import { startNavigation, startSkipLink } from "./navigation.js";
import { legend, tally } from "./cards.js";
import { KINDS, MAX_PLACES, degrees, graph, neighboursOf, placesToShow, tiesAmong } from "./graph-data.js";
import { isCramped, picture } from "./graph-picture.js";
import { addressOf, description } from "./graph-side.js";
import { startFinder } from "./graph-finder.js";

/** @import { Place } from "./folders.js" */
/** @import { Tie } from "./graph-data.js" */
/** @import { Node } from "./graph-picture.js" */
/** @typedef {{ nodes: Node[], ties: Tie[], pages: number, caption: string }} Scene */

const finder = startPage(graph.name, "graph");
let drawnWidth = 0;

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
 * @returns {Scene}
 */
function folderScene(folder, kinds) {
  const { places, pages } = placesToShow(folder);
  /** @type {Node[]} */
  const nodes = places.map((place, at) => ({
    place,
    label: place.path.slice(folder.length),
    href: addressOf(place.path),
    side: at < places.length / 2 ? -1 : 1,
  }));
  const caption =
    nodes.length > 0
      ? "The strongest links of each are drawn. Point at a name for more, and open it to go in."
      : "No file of code is here.";
  return { nodes, ties: tiesAmong(places, kinds), pages, caption };
}

/**
 * @param {number} file
 * @param {number[]} kinds
 * @returns {Scene}
 */
function fileScene(file, kinds) {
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
  const pages = Math.ceil(Math.max(users.length, used.length) / perSide);
  const page = pageAsked(pages);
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
  const [before, after] = isCramped(drawnWidth) ? ["Above", "Below"] : ["On the left", "On the right"];
  const caption = `${before}, ${count(users.length, "file")} using it. ${after}, ${count(used.length, "file")} that it uses or goes with.`;
  return { nodes, ties, pages, caption };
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
  drawnWidth = part("picture").clientWidth;
  const [path, kinds] = [asked("at"), drawKinds()];
  const file = graph.files.indexOf(path);
  const folder = path.endsWith("/") ? path : folderOf(path);
  const scene = file >= 0 ? fileScene(file, kinds) : folderScene(folder, kinds);
  const here = file >= 0 ? filePlace(file) : folderAt(graph.files, folder);
  const own = description(here);
  let scrolled = 0;
  const onPoint = (/** @type {number | undefined} */ at) => {
    if (own.isConnected) scrolled = part("side").scrollTop;
    part("side").classList.toggle("is-glimpse", at !== undefined);
    part("side").replaceChildren(at === undefined ? own : description(scene.nodes[at].place));
    part("side").scrollTop = at === undefined ? scrolled : 0;
  };
  part("crumbs").replaceChildren(breadcrumbs(graph.name, folder, addressOf));
  part("caption").replaceChildren(scene.caption, pager(scene.pages, "the most linked first") || "");
  part("picture").replaceChildren(picture(scene.nodes, scene.ties, drawnWidth, onPoint));
  part("other-page").setAttribute("href", `${graph.otherPage}#${new URLSearchParams({ in: here.path })}`);
  onPoint(undefined);
}

function drawHeader() {
  const links = degrees.reduce((sum, own) => sum + own, 0) / 2;
  part("size").textContent = `${count(graph.files.length, "file")}, ${tally(graph.notes)}, ${count(links, "link")}`;
  const command = html("code", {}, graph.copy ? "coldstart graph --out FILE" : "coldstart graph");
  part("checked").append("Links drawn ", dated(graph.drawn), ", notes checked ", dated(graph.checked));
  part("checked").append(". To refresh, run ", command, " and reload.");
  if (!graph.otherPage && !graph.copy) {
    part("checked").append(" ", html("code", {}, "coldstart kb view"), " adds the notes in full.");
  }
  part("other-page").hidden = !graph.otherPage;
  part("legend").append(...legend());
}

drawHeader();
startFinder(finder);
startSkipLink(part("skip-picture"), () => part("side"));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.defaultPrevented || event.target === finder) return;
  location.hash = addressOf(folderOf(asked("at")));
});
addEventListener("resize", () => {
  const width = part("picture").clientWidth;
  if (width !== drawnWidth && isCramped(Math.min(width, drawnWidth))) drawScene();
});
const scrollers = [document.documentElement, part("picture"), part("side")];
startNavigation(
  () => {
    for (const scroller of scrollers) scroller.scrollTop = 0;
    drawScene();
  },
  () => part("picture"),
  scrollers,
);
