// The sources beside a result, which scroll to the sentence that decides a claim.
import { Problem } from "./api.js";
import { statedTable } from "./cells.js";
import { $, button, element, reveal } from "./dom.js";
import { Markdown } from "./markdown.js";
import { originalOf } from "./originals.js";
import { state } from "./state.js";
import { tell } from "./work.js";

let documents = [];
let views = [];

const whereIs = ({ source, place }) => [source ?? "The index", place].filter(Boolean).join(", ");
const marked = (words, over) =>
  element("mark", { className: [...new Set(over.map(({ kind }) => kind))].join(" ") }, words);
const as = (kind, spans) => spans.filter(Boolean).map(({ document, start, end }) => ({ document, start, end, kind }));

export function useSources(given) {
  views = given.map(({ text }, at) =>
    documents[at]?.text === text ? views[at] : new Markdown(text, marked, [statedTable]),
  );
  documents = given;
}

// The `chosen` passages decide the claim. The model `read` others too, and found its `answers` in them.
export function showSources(chosen, read, answers = []) {
  const spans = [...as("passage", read), ...as("answer", answers), ...as("chosen", chosen)];
  const parts = documents.flatMap(({ name }, number) => {
    const source = name ?? [...chosen, ...read].find(({ document }) => document === number)?.source;
    const own = spans.filter(({ document }) => document === number);
    if (!name && !own.length) return []; // what an index found for other claims
    const view = views[number];
    view.title ??= element("h4", {});
    view.title.textContent = source ?? "From the index";
    return [view.title, view.draw(own)];
  });
  const pane = $("evidence");
  if (!parts.length) pane.replaceChildren("Nothing in the index bears on this.");
  else if (parts.length !== pane.childNodes.length || parts.some((part, at) => part !== pane.childNodes[at]))
    pane.replaceChildren(...parts);
  $("place").textContent = [...new Set(chosen.map(whereIs))].join("; ");
  const first = views[chosen[0]?.document]?.node;
  reveal(pane, first?.querySelector(".chosen"));
}

const addresses = new Map();

async function openPdf({ name, original }, page) {
  const bytes = await originalOf(original);
  if (!bytes) return tell(new Problem(`The browser no longer has ${name}. Add it again, and it will open.`));
  // The type is ours, so that whatever the file holds, the browser never runs it as a page.
  if (!addresses.has(original))
    addresses.set(original, URL.createObjectURL(new Blob([bytes], { type: "application/pdf" })));
  element("a", { href: `${addresses.get(original)}#page=${page}`, target: "_blank", rel: "noopener" }).click();
}

function pdfButton({ document, place }) {
  const [source, page] = [documents[document], place?.match(/^page (\d+)/)?.[1]];
  const latest = () => state.work.sources.find(({ text, original }) => original && text === source.text) ?? source;
  return (
    source.original && page && button(`Open at page ${page}`, () => openPdf(latest(), page), { className: "small" })
  );
}

// A passage, whole, with where it is from.
export function quoteOf(lead, span, onShow) {
  const from = button(whereIs(span), onShow, { className: "link", title: "Show it in the source" });
  const caption = element("figcaption", { className: "quiet" }, lead && `${lead} `, from, " ", pdfButton(span));
  return element("figure", { className: "quote markdown" }, caption, ...views[span.document].excerpt(span));
}
