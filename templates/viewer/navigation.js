// Where the reader is: the focus after a link is followed, and the place that Back returns to.

import { count, html, part } from "./page.js";

/** @import { Child } from "./page.js" */
/**
 * @typedef {object} Visit What an entry of the browser's history keeps besides its address.
 * @property {number[]} [scrolled]
 * @property {string | null} [link] The address of the link by which the keyboard left it.
 * @property {string[]} [opened] The lists that were shown in full.
 */

/** @returns {Visit} */
function visit() {
  return history.state ?? {};
}

/** @param {Visit} changes */
function remember(changes) {
  history.replaceState({ ...visit(), ...changes }, "");
}

/**
 * A titled list that says so when it is cut, and offers the rest.
 * @template T
 * @param {string} title
 * @param {T[]} all
 * @param {number} most
 * @param {(item: T) => Child} draw
 * @returns {HTMLElement | false}
 */
export function someOf(title, all, most, draw) {
  if (all.length === 0) return false;
  const shown = visit().opened?.includes(title) ? all : all.slice(0, most);
  const isCut = shown.length < all.length;
  const more = html(
    "button",
    { class: "chip", "aria-label": `${title}: show all ${count(all.length, "item")}` },
    "Show all",
  );
  const whole = html(
    "section",
    {},
    html("h3", {}, `${title} (${isCut ? `${shown.length} of ` : ""}${all.length.toLocaleString("en")})`),
    html("ul", { class: "links" }, shown.map(draw)),
    isCut && more,
  );
  more.addEventListener("click", () => {
    remember({ opened: [...(visit().opened ?? []), title] });
    const full = /** @type {HTMLElement} */ (someOf(title, all, most, draw));
    whole.replaceWith(full);
    full.querySelector("ul")?.children[most].querySelector("a")?.focus();
  });
  return whole;
}

/**
 * The address cannot name its target, since that holds the view.
 * @param {HTMLElement} link
 * @param {() => HTMLElement} target
 */
export function startSkipLink(link, target) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    target().focus();
  });
}

/**
 * Draws the page, now and whenever its address changes.
 * @param {() => void} draw
 * @param {() => HTMLElement} content Where the skip link and other links lead.
 * @param {Element[]} scrollers
 */
export function startNavigation(draw, content, scrollers) {
  let isByPointer = false;
  const savePlace = () => remember({ scrolled: scrollers.map((it) => it.scrollTop) });
  const restorePlace = () => visit().scrolled?.forEach((top, at) => (scrollers[at].scrollTop = top));
  history.scrollRestoration = "manual";
  startSkipLink(part("skip"), content);
  document.addEventListener("scrollend", savePlace, true);
  document.addEventListener("keydown", () => (isByPointer = false), true);
  document.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link) return;
    isByPointer = event.detail > 0;
    savePlace();
    remember({ link: isByPointer ? null : link.getAttribute("href") });
  });
  addEventListener("hashchange", () => {
    draw();
    restorePlace();
    const links = [...content().querySelectorAll("a"), ...document.querySelectorAll("a")];
    const left = links.find((link) => link.getAttribute("href") === visit().link);
    // After a click in a list, the arrows go on through that list.
    const isInList = isByPointer && document.activeElement?.closest(".stepped");
    if (!isInList) (left ?? content()).focus({ preventScroll: true });
  });
  draw();
  restorePlace();
}
