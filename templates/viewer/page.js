// What both pages share. Text only ever enters the document as text nodes, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | false | undefined>} Attributes */
/** @typedef {{ name: string, checked: string, otherPage?: string }} Header */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 * @returns {T}
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 * @returns {HTMLElement}
 */
export function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @returns {unknown} */
export function embeddedData() {
  return JSON.parse(part("data").textContent ?? "");
}

/**
 * @param {number} number
 * @param {string} noun
 * @returns {string}
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * A titled part of a page, or nothing if it has no items.
 * @param {string} title
 * @param {Child[]} items
 * @param {string} [listClass]
 * @returns {Child}
 */
export function section(title, items, listClass = "plain") {
  return items.length > 0 && html("section", {}, html("h3", {}, title), html("ul", { class: listClass }, items));
}

/**
 * All that a page shows follows from its address, so any view can be linked to.
 * @param {string} key
 * @returns {string}
 */
export function asked(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key) ?? "";
}

/**
 * The present address with these keys changed. An empty value removes its key.
 * @param {Record<string, string>} changes
 * @returns {string}
 */
export function address(changes) {
  const keys = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value) keys.set(key, value);
    else keys.delete(key);
  }
  return `#${keys.toString().replaceAll("%2F", "/")}`;
}

/**
 * The way from the root down to a folder, as links.
 * @param {string} rootName
 * @param {string} folder Empty, or ending in a slash.
 * @param {(folder: string) => string} addressOf
 * @returns {HTMLElement}
 */
export function breadcrumbs(rootName, folder, addressOf) {
  const names = folder.split("/").slice(0, -1);
  const links = names.map((name, at) => html("a", { href: addressOf(`${names.slice(0, at + 1).join("/")}/`) }, name));
  return html("nav", { class: "crumbs", "aria-label": "Folder" }, html("a", { href: addressOf("") }, rootName), links);
}

/**
 * @param {number} pages
 * @returns {number} The one that the address asks for, from 0.
 */
export function pageAsked(pages) {
  return Math.max(0, Math.min(pages, Math.floor(Number(asked("page"))) || 1) - 1);
}

/**
 * @param {number} pages
 * @param {string} order
 * @returns {Child}
 */
export function pager(pages, order) {
  const page = pageAsked(pages);
  const turn = (/** @type {number} */ to, /** @type {string} */ label) =>
    to >= 0 && to < pages && html("a", { href: address({ page: String(to + 1) }) }, label);
  const where = html("span", {}, `Page ${page + 1} of ${pages}, ${order}`);
  return pages > 1 && html("span", { class: "pager" }, turn(page - 1, "← Previous"), where, turn(page + 1, "Next →"));
}

/**
 * @param {string} time
 * @returns {HTMLElement}
 */
export function dated(time) {
  return html(
    "time",
    { datetime: time },
    new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
  );
}

/**
 * A command or a prompt, with a button that copies it.
 * @param {string} text
 * @returns {HTMLElement}
 */
export function copyable(text) {
  const code = html("code", {}, text);
  const button = html("button", { class: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  });
  return html("div", { class: "copyable" }, code, button);
}

/**
 * Sets up the title, the theme button and the key that leads to the search box.
 * @param {string} name
 * @param {string} subject
 * @returns {HTMLInputElement} The search box.
 */
export function startPage(name, subject) {
  document.title = `${name} ${subject}`;
  part("name").textContent = name;
  const root = document.documentElement;
  try {
    root.dataset.theme = localStorage.getItem("coldstart-theme") ?? "";
  } catch {
    // Some browsers give a local file no storage.
  }
  part("theme").addEventListener("click", () => {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    try {
      localStorage.setItem("coldstart-theme", root.dataset.theme);
    } catch {
      // The choice then lasts until the next reload.
    }
  });
  const search = /** @type {HTMLInputElement} */ (part("search"));
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.select();
      search.focus();
    }
  });
  return search;
}
