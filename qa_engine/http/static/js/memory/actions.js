// Pinning, retiring, restoring and forgetting a memory: the only writes that the page makes.
import { post } from "../api.js";
import { announce, button, h } from "../dom.js";
import { refresh } from "../route.js";

const AUTHOR = "web page";

/** Asks before `act(reason)`, and stays open to say why if that fails. */
function confirmation({ title, text, memory, verb, asksWhy, danger }, act) {
  const reason = h("input", { type: "text", autocomplete: "off" });
  const fault = h("p", { class: "fault", role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    await act(reason.value.trim()).then(
      () => dialog.close(),
      (error) => (fault.textContent = error.message),
    );
  }
  const form = h(
    "form",
    { class: "stack", onsubmit },
    h("h2", { id: "confirm-title" }, title),
    h("blockquote", {}, memory.text),
    h("p", { class: "muted" }, text),
    asksWhy && h("label", { class: "stack" }, "Why does it no longer hold? (optional)", reason),
    fault,
    h(
      "div",
      { class: "chips" },
      button({ autofocus: !asksWhy, onclick: () => dialog.close() }, "Cancel"),
      h("button", { class: ["primary", danger && "danger"] }, verb),
    ),
  );
  const dialog = h(
    "dialog",
    { class: "panel", "aria-labelledby": "confirm-title", onclose: () => dialog.remove() },
    form,
  );
  document.getElementById("main").append(dialog);
  dialog.showModal();
}

export function actions(memory) {
  const fault = h("p", { class: "fault", role: "alert" });
  async function write(path, done, fields = {}) {
    await post(path, { id: memory.id, agent: AUTHOR, ...fields });
    announce(done);
    refresh();
  }
  const control = (verb, onclick) => button({ id: `${verb}-${memory.id}`, class: "quiet", onclick }, verb);
  const atOnce = (verb, ...request) =>
    control(verb, () => write(...request).catch((error) => (fault.textContent = error.message)));
  const confirmed = (question, act) => control(question.verb, () => confirmation({ ...question, memory }, act));

  const retire = confirmed(
    {
      verb: "Retire",
      title: "Retire this memory?",
      text: "Agents are no longer told it. It stays in the history, and can be restored.",
      asksWhy: true,
    },
    (reason) => write("memories/retire", "Retired", { reason }),
  );
  const forget = confirmed(
    {
      verb: "Forget",
      title: "Forget this memory for good?",
      text: "It is erased, and cannot be restored. What it replaced does not become current again.",
      danger: true,
    },
    () => write("forget", "Forgotten"),
  );
  const whileCurrent = [
    memory.captured && !memory.reviewed && atOnce("Keep", "memories/keep", "Kept"),
    memory.pinned
      ? atOnce("Unpin", "memories/pin", "Unpinned", { pinned: false })
      : atOnce("Pin", "memories/pin", "Pinned"),
    retire,
  ];
  const offered = memory.status === "superseded" ? atOnce("Restore", "memories/restore", "Restored") : whileCurrent;
  return h("div", { class: "actions" }, offered, forget, fault);
}
