// Why a claim got its verdict, and the headline over a result.
import { $, element } from "./dom.js";
import { sidesOf } from "./marks.js";
import { quoteOf, showSources } from "./sources.js";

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

export function headline(words, className, needsReview, summary) {
  Object.assign($("label"), { textContent: words, className });
  $("review").hidden = !needsReview;
  $("summary").textContent = summary;
}

// Shows the `deciding` passage in the sources, and returns the quotes and the notes for the claim.
export function groundsOf(claim, deciding, lead) {
  const { conflict, passages, aspects, working, review_reasons: reasons, warnings } = claim;
  const show = (chosen) =>
    showSources(
      chosen,
      passages,
      aspects.map((aspect) => aspect.evidence_span),
    );
  const quote = (words) => (span) =>
    quoteOf(words, span, () => {
      show([span]);
      $("evidence").scrollIntoView({ block: "nearest" });
    });
  show(conflict ? sidesOf(claim) : [deciding].filter(Boolean));
  const notes = [
    ...reasons.map((reason) => REASONS[reason] ?? reason),
    ...(reasons.includes("nothing_found") ? [] : warnings),
  ];
  return [
    ...(conflict ? [...conflict.supporting.map(quote("For it:")), ...conflict.refuting.map(quote("Against it:"))] : []),
    !conflict && deciding && quote(lead)(deciding),
    working && element("p", { id: "working" }, element("b", {}, "Working: "), working),
    notes.length && element("ul", { className: "notes quiet" }, ...notes.map((note) => element("li", {}, note))),
  ];
}
