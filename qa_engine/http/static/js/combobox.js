// A search box with a list of completions, after the ARIA combobox pattern.
import { h, replace } from "./dom.js";
import { icon } from "./icons.js";

const TYPING_PAUSE_MS = 90;

/**
 * `complete(text, signal)` gives the options and `render(option, text)` draws one. `onPick(option)` and
 * `onSubmit(text)` act on Enter; `fill(option)` is the text that Tab puts in the box.
 */
export function combobox({ id, label, action, complete, render, fill, onPick, onSubmit }) {
  let options = [];
  let active = -1;
  let timer;
  let pending;

  const list = h("ul", {
    id: `${id}-options`,
    class: "options",
    role: "listbox",
    "aria-label": "Completions",
    hidden: true,
  });
  const input = h("input", {
    id,
    type: "text",
    role: "combobox",
    placeholder: label,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "search",
    "aria-label": label,
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": false,
    oninput: refresh,
    onkeydown,
    onblur: close,
  });

  function show(found) {
    options = found;
    const rows = found.map((option, index) =>
      h(
        "li",
        { id: `${id}-option-${index}`, role: "option", onclick: () => pick(option) },
        render(option, input.value),
      ),
    );
    replace(list, rows).hidden = !found.length;
    input.setAttribute("aria-expanded", found.length > 0);
    activate(-1);
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((row, at) => row.setAttribute("aria-selected", at === index));
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[index].id);
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function cancel() {
    clearTimeout(timer);
    pending?.abort();
  }

  function close() {
    cancel();
    show([]);
  }

  function refresh() {
    if (!input.value.trim()) return close();
    cancel();
    activate(-1);
    pending = new AbortController();
    const { signal } = pending;
    // Completion is only an aid: a fault that matters is reported when the text is sent.
    timer = setTimeout(
      () => complete(input.value, signal).then(show, () => signal.aborted || show([])),
      TYPING_PAUSE_MS,
    );
  }

  function pick(option) {
    close();
    onPick(option);
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !options.length) refresh();
    else if (step) activate(((active + 1 + step + options.length + 1) % (options.length + 1)) - 1);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && active >= 0) pick(options[active]);
    else if (event.key === "Tab" && active >= 0 && fill) setText(fill(options[active]));
    else return;
    event.preventDefault();
  }

  function setText(text) {
    input.value = text;
    refresh();
  }

  function onsubmit(event) {
    event.preventDefault();
    close();
    onSubmit(input.value.trim());
  }

  // A press on the list must not take the focus, or the list would close before the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  const submit = h("button", { class: "primary" }, action);
  const element = h("form", { class: "search", role: "search", onsubmit }, icon("search"), input, submit, list);
  return { element, input, setText };
}
