import { button, h } from "./dom.js";

/**
 * A list with a "Show more" button. A page is `{rows, more}`: its elements, and whether any are left.
 * `fetchPage(offset)` gives the next one.
 */
export function pagedList(list, firstPage, fetchPage) {
  const fault = h("p", { class: "fault", role: "alert" });
  const more = button({ class: "show-more", onclick: extend }, "Show more");
  let loading = false;

  function add(page) {
    list.append(...page.rows);
    more.hidden = !page.more;
  }

  async function extend() {
    if (loading) return;
    loading = true;
    try {
      const page = await fetchPage(list.childElementCount);
      add(page);
      fault.textContent = "";
      page.rows[0]?.querySelector("a, button, summary")?.focus({ preventScroll: true });
    } catch (error) {
      fault.textContent = error.message;
    }
    loading = false;
  }

  add(firstPage);
  return h("div", {}, list, more, fault);
}
