// A person's own verdicts, as the labelled rows that `calibrate` and `train` read. Each is kept
// with a `key` that names its sentence or claim, so that it is found again after another check.
import { $, button, download, element, keepingFocus } from "./dom.js";
import { changed, onChange, state } from "./state.js";

const LABELS = { Support: "Supported", Neutral: "Not in the sources", Refute: "Refuted" };
let drawn = null;

// A verdict holds for as long as the sources that it was given on are among the `documents`.
export const correctionOf = (key, documents) =>
  state.corrections.findLast(
    (each) => each.key === key && each.row.evidence.every((text) => documents.some((other) => other.text === text)),
  );

// Puts a correction, or nothing, in the place of the `old` one, if there was one.
export function correct(old, correction) {
  state.corrections = [...state.corrections.filter((each) => each !== old), ...(correction ? [correction] : [])];
  changed();
}

export function verdictChoice(label, onChoice) {
  const options = Object.entries({ "": "Not given", ...LABELS }).map(([value, words]) =>
    element("option", { value }, words),
  );
  const choice = element("select", { id: "verdict", onchange: () => onChoice(choice.value) }, ...options);
  choice.value = label ?? "";
  return element("label", { className: "quiet" }, "Your verdict: ", choice);
}

function lineOf(correction) {
  const { words, label, row } = correction;
  const note =
    !row.evidence.length && element("span", { className: "quiet" }, " It has no source, so it is not downloaded.");
  const remove = button("Remove", () => correct(correction, null), {
    ariaLabel: `Remove the correction of “${words}”`,
  });
  return element(
    "li",
    { className: "file" },
    element("span", {}, words, " ", element("b", { className: label }, LABELS[label]), note),
    remove,
  );
}

// Rows about texts and rows about claims have different fields, so each kind has a file of its own.
function offer(link, field, words, name) {
  const rows = state.corrections.map(({ row }) => row).filter((row) => field in row && row.evidence.length);
  link.hidden = !rows.length;
  link.textContent = `${words} (${rows.length})`;
  link.onclick = () => download(new Blob(rows.map((row) => `${JSON.stringify(row)}\n`)), name);
}

function draw() {
  drawn = state.corrections;
  $("corrections").hidden = !drawn.length;
  $("correction-list").replaceChildren(...drawn.map(lineOf));
  offer($("download"), "text", "Download your corrections", "corrections.jsonl");
  offer($("download-claims"), "claim", "Download your verdicts on single claims", "claims.jsonl");
}

onChange(() => drawn === state.corrections || keepingFocus($("corrections"), draw));
