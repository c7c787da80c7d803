// What the user has entered. It outlasts a reload, and there is a way back from replacing it.
import { $, element, kept } from "./dom.js";

const BOXES = ["text", "claim", "questions"];
const BLANK = { mode: "text", text: "", claim: "", questions: "", sources: [{ text: "" }] };

export let entered = kept.get("entered") ?? structuredClone(BLANK);
let isKept = true;
let listener = () => {};

export const onChange = (action) => (listener = action);
export const filledSources = () =>
  entered.sources.map((source, at) => ({ name: `Source ${at + 1}`, ...source })).filter((source) => source.text.trim());

function changed() {
  isKept = kept.set("entered", entered);
  listener();
}

export function replace(values) {
  const own = BOXES.some((box) => entered[box].trim()) || filledSources().length;
  if (own && !entered.untouched) kept.set("replaced", entered);
  entered = structuredClone({ ...BLANK, ...values });
  draw();
  changed();
}

export function addSource(source) {
  if (source.name) entered.sources = entered.sources.filter((other) => other.text.trim());
  entered.sources.push(source);
  entered.untouched = false;
  draw();
  changed();
}

function sourceField(source, at) {
  if (source.name) {
    const remove = element("button", { type: "button", ariaLabel: `Remove ${source.name}` }, "Remove");
    remove.addEventListener("click", () => {
      entered.sources.splice(at, 1);
      if (!entered.sources.length) entered.sources.push({ text: "" });
      draw();
      changed();
      $("add-files").focus();
    });
    const notes = element("span", { className: "quiet" }, source.notes.map((note) => ` Note: ${note}.`).join(""));
    return element("p", { className: "file" }, element("span", {}, element("b", {}, source.name), notes), remove);
  }
  const box = element("textarea", { id: `source-${at + 1}`, rows: 5, value: source.text });
  box.addEventListener("input", () => (source.text = box.value));
  return element("div", {}, element("label", { htmlFor: box.id }, `Source ${at + 1}`), box);
}

function draw() {
  $("form").elements.mode.value = entered.mode;
  for (const part of document.querySelectorAll("[data-mode]")) part.hidden = part.dataset.mode !== entered.mode;
  for (const box of BOXES) $(box).value = entered[box];
  $("sources").replaceChildren(...entered.sources.map(sourceField));
  $("undo").hidden = !kept.get("replaced");
}

$("form").addEventListener("input", ({ target }) => {
  if (target.name === "mode") {
    entered.mode = target.value;
    draw();
  } else if (target.tagName === "TEXTAREA") {
    if (BOXES.includes(target.id)) entered[target.id] = target.value;
    entered.untouched = false;
  } else return;
  changed();
});
$("add-source").addEventListener("click", () => {
  addSource({ text: "" });
  $(`source-${entered.sources.length}`).focus();
});
$("undo").addEventListener("click", () => {
  const earlier = kept.get("replaced");
  kept.set("replaced", null);
  replace(earlier);
  $(entered.mode).focus();
});
addEventListener("beforeunload", (event) => isKept || event.preventDefault()); // too large to keep
draw();
