// What the user enters. Whatever replaces it, there is a way back.
import { $, button, element, keepingFocus } from "./dom.js";
import { blankWork, changed, state } from "./state.js";
import { cancel } from "./work.js";

const BOXES = ["text", "prompt", "claim", "questions"];

export const filledSources = () =>
  state.work.sources
    .map((source, at) => ({ name: `Source ${at + 1}`, ...source }))
    .filter((source) => source.text.trim());

export function asked() {
  const { mode, text, prompt, claim, questions } = state.work;
  const sources = filledSources();
  if (mode === "text") return { text, prompt, sources };
  return { claim, question: questions.split("\n").filter((line) => line.trim()), sources };
}

const isOwn = () =>
  !state.work.isExample && (BOXES.some((box) => state.work[box].trim()) || filledSources().length > 0);

export function edit(values) {
  Object.assign(state.work, { isExample: false, ...values });
  keepingFocus($("add-files"), draw);
  changed();
}

// `earlier` is a stack, as a second replacement must not cost the user what the first one put aside.
export function replace(work) {
  if (isOwn()) state.earlier.push(state.work);
  cancel("Checking…");
  state.work = blankWork();
  edit({ ...work, sources: work.sources.map((source) => ({ ...source })) });
}

function bringBack() {
  const work = state.earlier.pop();
  if (isOwn()) state.earlier.unshift(state.work);
  cancel("Checking…");
  state.work = work;
  edit({});
  $(work.mode).focus();
}

function fileLine({ name, notes }, remove) {
  const noted = element("span", { className: "quiet" }, notes.map((note) => ` Note: ${note}.`).join(""));
  const words = element("span", {}, element("b", {}, name), noted);
  return element("p", { className: "file" }, words, button("Remove", remove, { ariaLabel: `Remove ${name}` }));
}

function sourceField(source, at) {
  if (source.name) {
    const others = state.work.sources.toSpliced(at, 1);
    return fileLine(source, () => edit({ sources: others.length ? others : [{ text: "" }] }));
  }
  const box = element("textarea", {
    id: `source-${at + 1}`,
    rows: 5,
    value: source.text,
    placeholder: "Paste it, or drop files here",
  });
  box.addEventListener("input", () => (source.text = box.value));
  return element("div", {}, element("label", { htmlFor: box.id }, `Source ${at + 1}`), box);
}

function draw() {
  const { work, earlier } = state;
  $("form").elements.mode.value = work.mode;
  for (const part of document.querySelectorAll("[data-mode]")) part.hidden = part.dataset.mode !== work.mode;
  for (const box of BOXES) if ($(box).value !== work[box]) $(box).value = work[box];
  $("asking").open ||= Boolean(work.prompt);
  $("draft-name").replaceChildren(
    work.draft ? fileLine(work.draft, () => replace({ ...work, text: "", draft: null, report: null })) : "",
  );
  $("files-label").hidden = !work.sources[0].name;
  $("sources").replaceChildren(...work.sources.map(sourceField));
  $("undo").hidden = !earlier.length;
}

$("form").addEventListener("input", ({ target }) => {
  if (target.name === "mode") return edit({ mode: target.value, isExample: state.work.isExample });
  if (target.tagName !== "TEXTAREA") return;
  if (BOXES.includes(target.id)) state.work[target.id] = target.value;
  state.work.isExample = false;
  changed();
});
$("add-source").addEventListener("click", () => {
  edit({ sources: [...state.work.sources, { text: "" }] });
  $(`source-${state.work.sources.length}`).focus();
});
$("undo").addEventListener("click", bringBack);
draw();
