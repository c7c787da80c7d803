// A person's own verdicts, as the labelled rows that `calibrate` and `train` read.
import { $, element, kept } from "./dom.js";

const LABELS = { Support: "The sources support it", Neutral: "The sources do not say", Refute: "The sources refute it" };
let rows = kept.get("corrections") ?? [];
let isKept = true;

function draw() {
  $("corrections").hidden = !rows.length;
  $("download").textContent = `Download your corrections (${rows.length})`;
}

export function correctionOf(claim, evidence) {
  if (!evidence.length) return null;
  const isThis = (row) => row.claim === claim && JSON.stringify(row.evidence) === JSON.stringify(evidence);
  const options = Object.entries({ "": "Not given", ...LABELS }).map(([value, words]) => element("option", { value }, words));
  const choice = element("select", {}, ...options);
  choice.value = rows.find(isThis)?.label ?? "";
  choice.addEventListener("change", () => {
    rows = rows.filter((row) => !isThis(row));
    if (choice.value) rows.push({ claim, evidence, label: choice.value });
    isKept = kept.set("corrections", rows);
    draw();
  });
  return element("label", { className: "quiet" }, "Your verdict: ", choice);
}

$("download").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob(rows.map((row) => `${JSON.stringify(row)}\n`)));
  element("a", { href, download: "corrections.jsonl" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
addEventListener("beforeunload", (event) => isKept || event.preventDefault());
draw();
