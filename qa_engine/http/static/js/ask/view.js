import { get } from "../api.js";
import { combobox } from "../combobox.js";
import { announce, h, replace } from "../dom.js";
import { number } from "../format.js";
import { amend, currentRoute, go, link } from "../route.js";
import { answerPage, questionButtons, unaskedPage } from "./answer.js";
import { acceptAsker, askerForm, isPersonal, rememberedAsker } from "./asker.js";
import { fetchReply } from "./reply.js";

const LONGEST_QUESTION = 1000;
const EXAMPLES_AFTER_REFUSAL = 6;
const FAULTS_OF_THE_QUESTION = [400, 504];

function completion(text, typed) {
  const shared = text.toLowerCase().startsWith(typed.toLowerCase()) ? typed.length : 0;
  return h("span", {}, text.slice(0, shared), h("b", {}, text.slice(shared)));
}

function questionBox(route, ask) {
  const box = combobox({
    id: "question",
    label: route.q ? "Ask a follow-up, or something new" : "Ask a question",
    action: "Ask",
    complete: async (q, signal) => (await get("complete", { q }, { signal })).completions,
    render: completion,
    fill: (text) => text,
    // A whole question is asked at once; a longer beginning is only filled in.
    onPick: (text) => (text.endsWith("?") ? ask(text) : box.setText(text.replace(/ ?$/, " "))),
    onSubmit: (text) => text && ask(text),
  });
  box.input.value = route.q;
  return box;
}

function trail({ after, as }) {
  if (!after.length) return null;
  const steps = after.map((q, index) => h("li", {}, link({ q, as, after: after.slice(0, index) }, {}, q)));
  return h(
    "nav",
    { class: "trail", "aria-label": "Earlier questions" },
    h("span", {}, "Following"),
    h("ol", {}, steps),
  );
}

/** Filled in when the examples come: they are only an aid, so the page neither waits for them nor fails with them. */
function exampleButtons(title, ask, signal, most) {
  const element = h("div", { class: "examples" });
  get("examples", {}, { signal }).then(
    ({ examples }) => replace(element, questionButtons(title, examples.slice(0, most), ask)),
    () => element.remove(),
  );
  return element;
}

function asking(route, after) {
  return (q) => {
    const earlier = q === route.q ? currentRoute().after : after;
    go({ q, after: earlier, as: [...earlier, q].some(isPersonal) && (route.as || rememberedAsker()) });
  };
}

function welcome(route, signal) {
  const ask = asking(route, []);
  const box = questionBox(route, ask);
  const element = h(
    "div",
    { class: "welcome" },
    h("h1", {}, "Ask, and see the proof"),
    h("p", {}, "Every answer comes with the path through the graph that supports it."),
    box.element,
    exampleButtons("Try a question", ask, signal),
  );
  return { element, mounted: () => matchMedia("(pointer: fine)").matches && box.input.focus() };
}

/** "How do I…" gets passages, whoever asks it. */
function framed(route, ask, page, { text, quotes }) {
  const { after, as } = currentRoute();
  const top = [
    h("h1", { class: "visually-hidden" }, route.q),
    questionBox(route, ask).element,
    trail({ after, as }),
    (as || (isPersonal(route.q) && !quotes?.length)) && askerForm(as),
  ];
  return {
    title: route.q,
    element: h("div", { class: "page" }, top, page.element),
    focus: page.focus,
    mounted() {
      page.mounted?.();
      announce(text);
    },
  };
}

export async function askView(route, signal) {
  if (!route.q.trim()) return welcome(route, signal);
  const refused = (reason) => framed(route, asking({ ...route, as: "" }, []), unaskedPage(reason), { text: reason });
  const { length } = [...route.q];
  if (length > LONGEST_QUESTION) {
    return refused(
      `A question may have ${number(LONGEST_QUESTION)} characters, and this one has ${number(length)}. Please shorten it.`,
    );
  }
  let reply;
  try {
    reply = await fetchReply(route, signal);
  } catch (error) {
    if (!FAULTS_OF_THE_QUESTION.includes(error.status)) throw error;
    return refused(error.message);
  }
  const { answer } = reply;
  acceptAsker(route.as);
  // Earlier questions stay in the address only where they could have changed this answer.
  if (!answer.used_context) amend({ after: [], as: isPersonal(route.q) && route.as });
  const ask = asking(route, answer.context ? [...currentRoute().after, route.q] : route.after);

  const stuck = !answer.answers.length && !answer.suggestions.length && !answer.quotes?.length;
  const examples = stuck && exampleButtons("Questions that work here", ask, signal, EXAMPLES_AFTER_REFUSAL);
  return framed(route, ask, answerPage(reply, { ask, examples }), answer);
}
