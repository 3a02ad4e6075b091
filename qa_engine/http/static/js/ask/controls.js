// Turning an answer's pages, and saving all of them.
import { announce, button, h } from "../dom.js";
import { count, number } from "../format.js";
import { icon, iconButton } from "../icons.js";
import { currentRoute, go } from "../route.js";

/** "7 items", or "51–100 of 647 items". */
export function extent({ offset, shown, total }, noun) {
  return `${shown < total ? `${number(offset + 1)}–${number(offset + shown)} of ` : ""}${count(total, noun)}`;
}

export function pageControls({ offset, limit, total }) {
  if (!offset && total <= limit) return null;
  const [page, pages] = [Math.ceil(offset / limit) + 1, Math.ceil(total / limit)];
  const turnTo = (start) => go({ ...currentRoute(), offset: Math.max(0, start) });
  const step = (symbol, title, start, possible) => {
    const control = iconButton(symbol, title, () => possible && turnTo(start));
    control.id = `page-${symbol}`;
    control.setAttribute("aria-disabled", !possible);
    return control;
  };
  const field = h("input", {
    id: "page-number",
    type: "number",
    min: 1,
    max: pages,
    value: Math.min(page, pages),
    required: true,
  });
  function onsubmit(event) {
    event.preventDefault();
    turnTo((field.valueAsNumber - 1) * limit);
  }
  return h(
    "form",
    { class: "pages", "aria-label": "Pages", onsubmit },
    step("left", "Previous page", offset - limit, offset > 0),
    h("label", {}, "Page ", field, ` of ${number(pages)}`),
    step("right", "Next page", offset + limit, offset + limit < total),
  );
}

/** `fetchCsv()` gives all the rows, not only the page. */
export function downloadButton(question, fetchCsv) {
  const fault = h("p", { class: "fault", role: "alert" });
  async function onclick() {
    fault.textContent = "";
    control.setAttribute("aria-disabled", true);
    try {
      const { csv, rows } = await fetchCsv();
      const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
      const name =
        question
          .toLowerCase()
          .match(/[\p{L}\p{N}]+/gu)
          ?.slice(0, 8)
          .join("-") ?? "answer";
      h("a", { href, download: `${name}.csv` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      announce(`Saved ${count(rows, "row")}`);
    } catch (error) {
      fault.textContent = error.message;
    }
    control.removeAttribute("aria-disabled");
  }
  const control = button({ class: "quiet", "aria-label": "Download as CSV", onclick }, icon("inbox"), "CSV");
  return [control, fault];
}
