// The draft with its marks, and the way from one mark to the next. One claim at a time has its card beside it.
import { cardOf } from "./card.js";
import { check } from "./checking.js";
import { correct } from "./corrections.js";
import { $, element, keepingFocus, reveal } from "./dom.js";
import { drawDraft } from "./draft.js";
import { edit } from "./form.js";
import { dismiss, giveVerdict, judge, reviewedClaims } from "./marks.js";
import { slicerOf } from "./offsets.js";
import { showSources, useSources } from "./sources.js";
import { state } from "./state.js";
import { showSummary } from "./summary.js";

let shown = {}; // the report, and what else it was drawn with
let claims = [];
let cursor = null; // an offset in the draft; until the user moves it, the first mark
let card = ""; // what the card was drawn from
let lastAction = null; // its words, the text that it left, and how to undo it

// A stop is a mark, or a whole claim that has none.
const stopsOf = (claim) =>
  claim.marks.length
    ? claim.marks.map((mark) => ({ claim, mark, ...mark }))
    : [{ claim, start: claim.start, end: claim.end }];
const allStops = () => claims.flatMap(stopsOf);
const route = () =>
  allStops().filter((stop) => stop.mark || $("every").checked || !claims.some(({ marks }) => marks.length));

function currentStop() {
  const stops = allStops();
  return cursor === null
    ? route()[0]
    : (stops.find(({ start }) => start === cursor) ??
        stops.find(({ claim }) => claim.start <= cursor && cursor < claim.end));
}

function drawCurrent() {
  const [stop, stops] = [currentStop(), route()];
  const number = stops.findIndex(({ start }) => start === stop?.start) + 1;
  const noun = stops.every(({ mark }) => mark) ? "Mark" : "Claim";
  $("stepping").hidden = !stops.length;
  $("position").textContent = number ? `${noun} ${number} of ${stops.length}` : "";
  $("last-action").hidden = !lastAction || shown.isStale;
  $("last-words").textContent = lastAction?.words ?? "";
  drawDraft(shown.report, claims, stop);
  const from = JSON.stringify([
    stop?.start,
    stop?.mark,
    { ...stop?.claim, correction: stop?.claim.correction?.label },
    shown.isStale,
  ]);
  if (from === card && $("card").hasChildNodes()) return; // results that come in must not disturb the reader
  card = from;
  const actions = {
    accept: !shown.isStale && accept,
    rewrite: !shown.isStale && rewrite,
    dismiss: dismissCurrent,
    giveVerdict: (label) => giveVerdict(shown.report, currentStop().claim, label),
  };
  if (!stop) showSources([], []);
  $("card").replaceChildren(
    stop
      ? cardOf(stop, actions)
      : element("p", { className: "quiet" }, claims.length ? "Choose a sentence of the draft." : ""),
  );
  reveal($("marked"), $("marked").querySelector(".current"));
}

export function showReport(report, isStale) {
  const before = shown;
  shown = { report, isStale, corrections: state.corrections, work: state.work };
  if (Object.keys(shown).every((name) => shown[name] === before[name]) && $("card").hasChildNodes()) return;
  if (before.work !== state.work) [cursor, lastAction] = [null, null];
  if (cursor && !report.text.startsWith(slicerOf(before.report.text)(0, cursor))) cursor = null; // its words have moved
  if (before.report?.text !== report.text && lastAction?.text !== report.text) lastAction = null;
  if (before.report?.documents !== report.documents) card = "";
  if (before.report !== report || before.corrections !== state.corrections) claims = reviewedClaims(report);
  $("findings").replaceChildren();
  useSources(report.documents);
  showSummary(report, claims);
  drawCurrent();
}

function goTo(offset) {
  const wasInDraft = $("marked").contains(document.activeElement) || document.activeElement === $("result");
  cursor = offset;
  keepingFocus($("result"), drawCurrent);
  if (wasInDraft) $("marked").querySelector(".current[tabindex]")?.focus({ preventScroll: true });
}

function step(forwards) {
  const [stops, from] = [route(), currentStop()?.start ?? cursor];
  const stop = forwards
    ? (stops.find(({ start }) => start > from) ?? stops[0])
    : (stops.findLast(({ start }) => start < from) ?? stops.at(-1));
  if (stop) goTo(stop.start);
}

// Does what the editor decided about the current mark, in a way that can be undone.
function decide(words, text, action) {
  const [{ claim, start }, before] = [currentStop(), shown.report];
  const undo = () => {
    correct(
      state.corrections.findLast(({ key }) => key === claim.key),
      claim.correction,
    );
    lastAction = null;
    if (text !== before.text) mend({ text: before.text, report: before });
    goTo(start);
  };
  [cursor, lastAction] = [start, { words, text, undo }];
  action();
}

function mend(values) {
  edit(values);
  check();
}

function accept() {
  const [{ report }, { claim, mark } = {}] = [shown, currentStop()];
  if (!mark?.suggestion || shown.isStale) return;
  const slice = slicerOf(report.text);
  const text = slice(0, mark.start) + mark.suggestion + slice(mark.end);
  decide(`Changed “${slice(mark.start, mark.end)}” to “${mark.suggestion}”.`, text, () => {
    judge(report, claim, claim.faults);
    mend({ text });
  });
}

function rewrite() {
  const [stop, slice] = [currentStop(), slicerOf(shown.report.text)];
  if (!stop || shown.isStale) return;
  $("text").setSelectionRange(slice(0, stop.start).length, slice(0, stop.end).length);
  $("text").focus();
  $("text").scrollIntoView({ block: "nearest" });
}

function dismissCurrent() {
  const [{ report }, { claim, mark } = {}] = [shown, currentStop()];
  if (!mark) return;
  decide("Dismissed a mark.", report.text, () => dismiss(report, claim, mark));
}

function choose({ target }) {
  const piece = target.closest("[data-stop]");
  if (!piece) return;
  goTo(Number(piece.dataset.stop));
  $("card").scrollIntoView({ block: "nearest" });
}

const KEYS = {
  n: () => step(true),
  p: () => step(false),
  a: accept,
  e: rewrite,
  d: dismissCurrent,
  u: () => $("last-action").hidden || lastAction.undo(),
};

$("marked").addEventListener("click", choose);
$("result").addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, altKey, metaKey } = event;
  if (state.work.mode !== "text" || target.tagName === "SELECT" || ctrlKey || altKey || metaKey) return;
  const action = target.dataset.stop && ["Enter", " "].includes(key) ? choose : KEYS[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action(event);
});
$("next").addEventListener("click", KEYS.n);
$("previous").addEventListener("click", KEYS.p);
$("undo-action").addEventListener("click", KEYS.u);
$("every").addEventListener("change", drawCurrent);
