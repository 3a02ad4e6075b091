// What a reader did on a page that its address does not say: how far they scrolled, and what they opened. It is kept
// with the history entry, so Back and reload find the page as it was left.

const SCROLL_PAUSE_MS = 250;
let restoring = [];
let timer;
let watching = false;

export const kept = (key) => history.state?.[key];

export const keep = (key, value) => history.replaceState({ ...history.state, [key]: value }, "");

const scrollers = () => [document.scrollingElement, ...document.querySelectorAll("[data-scrolls]")];

export function keepScroll() {
  if (watching)
    keep(
      "scroll",
      scrollers().map((element) => element.scrollTop),
    );
}

/** From here until `restoreScroll`, what is on the screen belongs to another history entry. */
export function leavePage() {
  clearTimeout(timer);
  watching = false;
  restoring = [];
}

/** The page is not its whole height until `work` is done. */
export const scrollAfter = (work) => restoring.push(work);

export async function restoreScroll(signal) {
  await Promise.all(restoring);
  if (signal.aborted) return;
  scrollers().forEach((element, index) => (element.scrollTop = kept("scroll")?.[index] ?? 0));
  watching = true;
}

history.scrollRestoration = "manual";
addEventListener(
  "scroll",
  () => {
    clearTimeout(timer);
    timer = setTimeout(keepScroll, SCROLL_PAUSE_MS);
  },
  { capture: true, passive: true },
);
