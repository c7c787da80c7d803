// The headline over a draft's report.
import { $, counted, percent } from "./dom.js";
import { headline } from "./grounds.js";
import { isDoubtful } from "./marks.js";
import { shareChecked } from "./report.js";

const SUPPORTED_FROM = 0.5;

// As for the service, a text is as likely to be supported as its weakest claim.
export function outcomeOf(report, claims) {
  const open = claims.filter((claim) => !claim.correction);
  const score = Math.min(1, ...open.map((claim) => claim.score));
  return {
    score,
    supported: score >= SUPPORTED_FROM && !claims.some((claim) => claim.correction?.faults.length),
    declined: report.units.some((unit) => unit.declined) && claims.every((claim) => claim.declined),
    needs_review: open.some((claim) => isDoubtful(claim) || (claim.score === score && claim.isUnsure)),
  };
}

export function showSummary(report, claims) {
  const { score, supported, declined, needs_review: needsReview } = outcomeOf(report, claims);
  const [isWhole, corrected] = [!report.todo.length, claims.filter((claim) => claim.correction).length];
  const marked = claims.filter((claim) => claim.marks.length).length;
  const sentences = [
    declined && "It gives no answer to the question.",
    claims.length
      ? `${marked} of ${counted(claims.length, "claim")} to look at.`
      : isWhole && "The text asserts nothing.",
    corrected && `You have given your own verdict on ${corrected}.`,
    !isWhole && `So far, ${percent(shareChecked(report))} of the draft is checked.`,
    isWhole && claims.length && !corrected && `The chance that all of it is supported is ${percent(score)}.`,
  ];
  const show = (words, className) => headline(words, className, needsReview, sentences.filter(Boolean).join(" "));
  if (!supported) show("Not supported", "Refute");
  else if (!isWhole) show("Partly checked", "");
  else if (declined) show("No answer", "");
  else if (!claims.length) show("Nothing to check", "");
  else show("Supported", "Support");
  $("check-rest").hidden = isWhole;
}
