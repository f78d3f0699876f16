// The graph's search box. Its results stay until one is opened or the box is emptied.

import { count, html, part } from "./page.js";
import { folderOf } from "./folders.js";
import { degrees, graph } from "./graph-data.js";
import { addressOf } from "./graph-side.js";

const MAX_MATCHES = 50;
const lowerPaths = graph.files.map((path) => path.toLowerCase());

/**
 * @param {string} query
 * @returns {number[]} The files whose paths hold every word, first those whose names start with the last.
 */
function filesMatching(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const isNamed = (/** @type {number} */ file) =>
    Number(lowerPaths[file].slice(lowerPaths[file].lastIndexOf("/") + 1).startsWith(words[words.length - 1]));
  const files = [...lowerPaths.keys()].filter((file) => words.every((word) => lowerPaths[file].includes(word)));
  return files.sort((a, b) => isNamed(b) - isNamed(a) || degrees[b] - degrees[a]);
}

/**
 * @param {number} file
 * @returns {HTMLElement}
 */
function option(file) {
  const path = graph.files[file];
  const name = html("span", { class: "file" }, path.slice(folderOf(path).length));
  const folder = html("span", { class: "quiet" }, folderOf(path));
  return html("a", { id: `match-${file}`, role: "option", href: addressOf(path) }, name, folder);
}

/** @param {HTMLInputElement} box */
export function startFinder(box) {
  /** @type {HTMLElement[]} */
  let options = [];
  let picked = 0;
  const pick = (/** @type {number} */ at) => {
    picked = Math.max(0, Math.min(at, options.length - 1));
    options.forEach((it, other) => (it.ariaSelected = String(other === picked)));
    box.setAttribute("aria-activedescendant", options[picked]?.id ?? "");
    options[picked]?.scrollIntoView({ block: "nearest" });
  };
  const show = () => {
    const isOpen = box.value.trim() !== "";
    const files = isOpen ? filesMatching(box.value) : [];
    options = files.slice(0, MAX_MATCHES).map(option);
    const cut = files.length > options.length ? `; these are the first ${options.length}` : "";
    part("found").textContent = `${count(files.length, "file")} found${cut}`;
    part("matches").replaceChildren(...options);
    part("results").hidden = !isOpen;
    box.ariaExpanded = String(isOpen);
    pick(0);
  };
  const close = () => {
    box.value = "";
    show();
  };
  box.addEventListener("input", show);
  addEventListener("hashchange", close);
  part("matches").addEventListener("focusin", (event) => pick(options.findIndex((it) => it === event.target)));
  // The address does not change if that file is open already.
  part("matches").addEventListener("click", () => setTimeout(close));
  document.addEventListener("keydown", (event) => {
    if (part("results").hidden || event.isComposing) return;
    const isInBox = event.target === box;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      pick(picked + step);
      if (!isInBox) options[picked]?.focus();
    } else if (event.key === "Enter" && isInBox) {
      options[picked]?.click();
    } else if (event.key === "Escape") {
      close();
      box.focus();
    } else {
      return;
    }
    event.preventDefault();
  });
}
