import { button, h } from "./dom.js";
import { keep, kept, scrollAfter } from "./place.js";

/**
 * A list with a "Show more" button. A page is `{rows, more}`: its elements, and whether any are left.
 * `fetchPage(offset)` gives the next one. A list with a `key` is found again as long as it was left.
 */
export function pagedList(list, firstPage, fetchPage, key) {
  const fault = h("p", { class: "fault", role: "alert" });
  const more = button({ class: "show-more", onclick }, "Show more");
  let pages = 0;
  let loading = false;

  function add(page) {
    list.append(...page.rows);
    more.hidden = !page.more;
    pages++;
    return page;
  }

  async function extend() {
    loading = true;
    try {
      fault.textContent = "";
      return add(await fetchPage(list.childElementCount));
    } catch (error) {
      fault.textContent = error.message;
    } finally {
      loading = false;
    }
  }

  async function onclick() {
    const page = !loading && (await extend());
    if (!page) return;
    if (key) keep(`pages ${key}`, pages);
    page.rows[0]?.querySelector("a, button, summary")?.focus({ preventScroll: true });
  }

  async function restore(wanted) {
    while (pages < wanted && !more.hidden) if (!(await extend())) return;
  }

  add(firstPage);
  if (key) scrollAfter(restore(kept(`pages ${key}`) ?? 1));
  return h("div", {}, list, more, fault);
}
