// The sources beside a result, which scroll to the sentence that decides a claim.
import { $, element, piecesOf } from "./dom.js";

let documents = []; // each with `text`, `name`, and perhaps `places`
let spans = [];

export function whereIs(span) {
  const { name, places = [] } = documents[span.document];
  const place = span.place ?? places.findLast((known) => known.start <= span.start)?.place;
  return [span.source ?? name, place].filter(Boolean).join(", ");
}

function drawn(text, own) {
  const pieces = piecesOf(text, own).map(({ words, over }) => {
    const className = [...new Set(over.map((span) => span.kind))].join(" ");
    return className ? element("mark", { className }, words) : words;
  });
  return element("p", {}, ...pieces);
}

function draw(chosen = []) {
  const all = [...spans, ...chosen.map((span) => ({ ...span, kind: "chosen" }))];
  $("evidence").replaceChildren(
    ...documents.flatMap(({ text, name }, number) => {
      const own = all.filter((span) => span.document === number);
      return [element("h4", {}, name ?? own[0]?.source ?? "From the index"), drawn(text, own)];
    }),
  );
  if (!documents.length) $("evidence").append("Nothing relevant was found.");
  const first = $("evidence").querySelector(chosen.length ? ".chosen" : "mark");
  $("evidence").scrollTop = (first?.offsetTop ?? 0) - 60;
}

// `read` has what the models read, as spans with a `kind`.
export function showSources(given, read) {
  [documents, spans] = [given, read];
  $("place").textContent = "What the model read is shaded.";
  draw();
}

export function choose(chosen) {
  draw(chosen);
  $("place").textContent = chosen.map(whereIs).join("; ") || "No source speaks of this.";
  $("reading").scrollIntoView({ block: "nearest" });
}
