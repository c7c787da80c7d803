// All that the user has entered, checked and corrected. It outlasts a reload, but is kept for this
// tab alone, so that a draft does not stay behind on a shared machine.
import { $ } from "./dom.js";

const NAME = "precofact";
const LONG = 60; // characters
const PAUSE_MILLISECONDS = 400;
const listeners = [];
let timer = null;

export const blankWork = () => ({
  mode: "text",
  text: "",
  prompt: "",
  claim: "",
  questions: "",
  sources: [{ text: "" }],
  draft: null, // the file that the text came from
  report: null,
  verdict: null,
});

// Results and corrections all refer to the same sources, so whatever is large is stored once.
function packed(value) {
  const numbers = new Map();
  const rest = JSON.stringify(value, (key, part) => {
    const isLarge = typeof part === "string" ? part.length > LONG : key === "places";
    if (!isLarge) return part;
    if (!numbers.has(part)) numbers.set(part, numbers.size);
    return { shared: numbers.get(part) };
  });
  return `${JSON.stringify([...numbers.keys()])}\n${rest}`;
}

function unpacked(stored) {
  const [first, rest] = stored.split("\n");
  const large = JSON.parse(first);
  return JSON.parse(rest, (_, part) => (part?.shared === undefined ? part : large[part.shared]));
}

const stored = sessionStorage.getItem(NAME);
export const state = stored ? unpacked(stored) : { work: blankWork(), earlier: [], corrections: [] };

function save() {
  clearTimeout(timer);
  try {
    sessionStorage.setItem(NAME, packed(state));
    $("unsaved").hidden = true;
  } catch {
    $("unsaved").hidden = false;
  }
  return $("unsaved").hidden;
}

export const onChange = (listener) => listeners.push(listener);

export function changed() {
  clearTimeout(timer);
  timer = setTimeout(save, PAUSE_MILLISECONDS);
  for (const listener of listeners) listener();
}

addEventListener("pagehide", save);
addEventListener("beforeunload", (event) => save() || event.preventDefault());
