// Who "I" is. The name is remembered for each tenant, once the server has accepted it.
import { h } from "../dom.js";
import { currentRoute, go } from "../route.js";
import { load, save } from "../stored.js";

const FIRST_PERSON = /\b(i|me|my|mine|myself|im|ive)\b/i;
const COURTESIES =
  /\b(tell|show|give|get|find|remind|help) me\b|\bi (ask|wonder|(want|need|would like) to know)\b|\bi'd like\b/gi;
let entered;

const key = () => `asker.${currentRoute().tenant}`;

export const isPersonal = (question) => FIRST_PERSON.test(question.replace(COURTESIES, ""));

export const rememberedAsker = () => load(key());

/** A name that only came with a shared link is someone else's, and is not kept. */
export function acceptAsker(name) {
  if (name === entered) save(key(), name || null);
}

export function askerForm(name) {
  const input = h("input", { id: "asker", type: "text", value: name, placeholder: "Your name", autocomplete: "name" });
  function onsubmit(event) {
    event.preventDefault();
    entered = input.value.trim();
    go({ ...currentRoute(), as: entered });
  }
  const label = h("label", { for: input.id }, "Asking as");
  return h("form", { class: "asker", onsubmit }, label, input, h("button", {}, "Set"));
}
