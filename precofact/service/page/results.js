// Draws a verdict, or a checked text.
import { correctionOf } from "./corrections.js";
import { $, element, piecesOf } from "./dom.js";
import { choose, showSources, whereIs } from "./sources.js";

const REASONS = {
  unsure: "The model is unsure.",
  sources_conflict: "The sources disagree with each other.",
  aspects_contradict: "The answers to the questions point the other way.",
  not_english: "The text does not look like English, which is all that the models know.",
  evidence_left_out: "More of the sources bears on this than the model could read.",
  member_warning: "A model could not read all of the claim, or gave no answer.",
  miscited: "It cites one source, but it is another that supports it.",
  nothing_found: "Nothing in the sources is about this, or the search missed it.",
  source_corrected: "A source carries a correction that may bear on this.",
};
const VERDICTS = { Support: "Supported", Neutral: "The sources do not say", Refute: "Refuted", Disputed: "Disputed" };
const KINDS = { conflict: "A source says otherwise", baseless: "No source says this", disputed: "Disputed", doubtful: "Look at this" };
const DOUBTS = ["sources_conflict", "not_english", "member_warning", "miscited"];
const QUOTED_CHARACTERS = 300;

const as = (kind, spans) => spans.filter(Boolean).map((span) => ({ ...span, kind }));
const sidesOf = ({ conflict }) => (conflict ? [...conflict.supporting, ...conflict.refuting] : []);
const percent = (share) => `${Math.round(100 * share)}%`;

function headline(words, className, needsReview, summary) {
  Object.assign($("label"), { textContent: words, className });
  $("review").hidden = !needsReview;
  $("summary").textContent = summary;
}

function quote(lead, span) {
  const words = span.text.length > QUOTED_CHARACTERS ? `${span.text.slice(0, QUOTED_CHARACTERS)}…` : span.text;
  const from = element("span", { className: "quiet" }, `${lead}${whereIs(span)}: `);
  return element("button", { type: "button", className: "quote", onclick: () => choose([span]) }, from, words);
}

function doubtsOf({ review_reasons: reasons, warnings, conflict }) {
  const notes = [...reasons.map((reason) => REASONS[reason] ?? reason), ...(reasons.includes("nothing_found") ? [] : warnings)];
  return [
    notes.length && element("ul", { className: "notes" }, ...notes.map((note) => element("li", {}, note))),
    ...(conflict?.supporting.map((span) => quote("For it, in ", span)) ?? []),
    ...(conflict?.refuting.map((span) => quote("Against it, in ", span)) ?? []),
  ];
}

function aspectsOf({ aspects }) {
  const names = ["Question", "Claim says", "Sources say", "Status"];
  const row = ({ question, claim_answer, evidence_answer, status }) => {
    const cells = [question, claim_answer, evidence_answer, status].map((words) => element("td", {}, words || "–"));
    cells.forEach((cell, at) => (cell.dataset.name = names[at]));
    cells[3].className = status;
    return element("tr", {}, ...cells);
  };
  const head = element("thead", {}, element("tr", {}, ...names.map((name) => element("th", {}, name))));
  return aspects.length && element("table", { id: "aspects" }, head, element("tbody", {}, ...aspects.map(row)));
}

export function showVerdict(verdict, sources) {
  const label = verdict.conflict ? "Disputed" : verdict.label;
  headline(VERDICTS[label] ?? "No verdict", label ?? "", verdict.needs_review, verdict.claim);
  const answers = verdict.aspects.map((aspect) => aspect.evidence_span);
  const read = [...as("passage", [...verdict.passages, ...sidesOf(verdict)]), ...as("answer", answers)];
  showSources(verdict.evidence.map((text, at) => ({ ...sources[at], text })), read);
  const odds = Object.entries(verdict.probabilities ?? {}).flatMap(([label, value]) => [
    element("span", {}, label),
    element("progress", { value, ariaLabel: label }),
    element("span", {}, percent(value)),
  ]);
  const parts = [element("div", { className: "odds" }, ...odds), ...doubtsOf(verdict), aspectsOf(verdict)];
  $("findings").replaceChildren(element("div", {}, ...parts, correctionOf(verdict.claim, verdict.evidence)));
}

// From an index, each part has evidence of its own, so its spans are numbered anew.
function joined(parts, sources) {
  const texts = sources.length ? sources.map(({ text }) => text) : [...new Set(parts.flatMap((part) => part.evidence))];
  const renumbered = (part) =>
    JSON.parse(JSON.stringify(part), (key, value) => (key === "document" ? texts.indexOf(part.evidence[value]) : value));
  const rows = sources.length ? parts : parts.map(renumbered);
  const all = (field) => rows.flatMap((row) => row[field]);
  const documents = texts.map((text, at) => ({ ...sources[at], text }));
  return { documents, claims: all("claims"), faults: all("spans"), skipped: all("skipped") };
}

function marksOf(claim, faults) {
  const own = faults.filter(({ start }) => claim.start <= start && start < claim.end);
  if (own.length) return own.map((fault) => ({ ...fault, deciding: fault.passage ? [fault.passage] : [] }));
  if (!claim.review_reasons.some((reason) => DOUBTS.includes(reason))) return [];
  const [kind, deciding] = claim.conflict ? ["disputed", sidesOf(claim)] : ["doubtful", claim.passages];
  return [{ start: claim.start, end: claim.end, kind, deciding }];
}

function markedText(text, marks) {
  const pieces = piecesOf(text, marks).map(({ words, over: [mark] }) => {
    if (!mark) return words;
    if (mark.kind === "skipped") return element("span", { className: "skipped", title: "Asserts nothing" }, words);
    const press = (event) => {
      if (event.key && event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose(mark.deciding);
    };
    const properties = { className: mark.kind, role: "button", tabIndex: 0, title: KINDS[mark.kind] };
    return element("mark", { ...properties, onclick: press, onkeydown: press }, words);
  });
  return element("div", { id: "marked", className: "pane", tabIndex: 0, role: "region", ariaLabel: "The draft, marked" }, ...pieces);
}

function findingOf(claim, marks, documents) {
  const [mark] = marks;
  const lead = mark?.kind === "baseless" ? "Closest, in " : "";
  const shown = claim.conflict ? [] : (mark?.deciding ?? claim.passages).slice(0, 2);
  const read = [...new Set([...claim.passages, ...sidesOf(claim)].map((span) => span.document))];
  return element(
    "article",
    {},
    element("p", {}, mark && element("b", {}, `${KINDS[mark.kind]}: `), claim.claim),
    ...shown.map((span) => quote(lead, span)),
    ...doubtsOf(claim),
    correctionOf(claim.claim, read.map((number) => documents[number].text)),
  );
}

export function showChecked(parts, sources) {
  const { documents, claims, faults, skipped } = joined(parts, sources);
  const marks = claims.map((claim) => marksOf(claim, faults));
  const failing = marks.filter((own) => own.length).length;
  const weakest = parts.reduce((a, b) => (b.score < a.score ? b : a));
  const words = !claims.length ? "Nothing to check" : weakest.supported ? "Supported" : "Not supported";
  const summary = claims.length
    ? `${failing} of ${claims.length} claims to look at. The chance that all of it is supported is ${percent(weakest.score)}.`
    : "The text asserts nothing.";
  const doubtful = claims.some((claim) => claim.review_reasons.some((reason) => DOUBTS.includes(reason)));
  headline(words, weakest.supported ? "Support" : "Refute", weakest.needs_review || doubtful, summary);
  showSources(documents, as("passage", claims.flatMap((claim) => claim.passages)));
  const findings = claims.map((claim, at) => findingOf(claim, marks[at], documents));
  const passing = findings.filter((_, at) => !marks[at].length);
  $("findings").replaceChildren(
    element("h3", {}, "Draft"),
    element("p", { className: "quiet hint" }, "Choose marked words to see the sentence that decides them."),
    markedText(parts[0].text, [...marks.flat(), ...as("skipped", skipped)]),
    ...findings.filter((_, at) => marks[at].length),
    passing.length ? element("details", {}, element("summary", {}, `Claims that pass (${passing.length})`), ...passing) : "",
  );
}
