// Draws the verdict on one claim.
import { correct, correctionOf, verdictChoice } from "./corrections.js";
import { $, element, percent } from "./dom.js";
import { groundsOf, headline } from "./grounds.js";
import { useSources } from "./sources.js";

const VERDICTS = { Support: "Supported", Neutral: "The sources do not say", Refute: "Refuted", Disputed: "Disputed" };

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

function choiceFor({ claim, documents }) {
  const [key, evidence] = [claim, documents.map(({ text }) => text)];
  const old = correctionOf(key, documents);
  const onChoice = (label) => correct(old, label && { key, words: claim, label, row: { claim, evidence, label } });
  return evidence.length && verdictChoice(old?.label, onChoice);
}

export function showVerdict(verdict) {
  const label = verdict.conflict ? "Disputed" : verdict.label;
  headline(VERDICTS[label] ?? "No verdict", label ?? "", verdict.needs_review, verdict.claim);
  useSources(verdict.documents);
  const odds = Object.entries(verdict.probabilities ?? {}).flatMap(([name, value]) => [
    element("span", {}, name),
    element("progress", { value, ariaLabel: name }),
    element("span", {}, percent(value)),
  ]);
  const grounds = groundsOf(verdict, verdict.passages[0], "");
  $("card").replaceChildren();
  $("findings").replaceChildren(
    element(
      "div",
      {},
      element("div", { className: "odds" }, ...odds),
      ...grounds,
      aspectsOf(verdict),
      choiceFor(verdict),
    ),
  );
}
