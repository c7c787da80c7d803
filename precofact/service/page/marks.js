// A report's claims as the editor sees them: with the model's marks, or with the editor's own.
import { correct, correctionOf } from "./corrections.js";
import { narrowed, shifted, slicerOf } from "./offsets.js";
import { framesOf } from "./report.js";

const DOUBTS = ["sources_conflict", "not_english", "member_warning", "miscited", "source_corrected"];
const KIND_OF = { Neutral: "baseless", Refute: "conflict" };

export const sidesOf = ({ conflict }) => (conflict ? [...conflict.supporting, ...conflict.refuting] : []);
export const isDoubtful = (claim) => claim.review_reasons.some((reason) => DOUBTS.includes(reason));

// Each has `faults`, which count from its start, and `marks`, which count from the text's.
export function reviewedClaims(report) {
  const [frameAt, slice] = [framesOf(report.text), slicerOf(report.text)];
  return report.units.flatMap((unit, at) => {
    if (unit.reason) return [];
    const [frame, before] = [frameAt(unit.start), report.units[at - 1]];
    const key = [...frame.above, frame.header, unit.text].join("\n");
    const correction = correctionOf(key, report.documents);
    const faults = correction ? correction.faults.map((fault) => withPassage(fault, unit)) : unit.faults;
    const doubt = !correction &&
      isDoubtful(unit) && { start: unit.start, end: unit.end, kind: unit.conflict ? "disputed" : "doubtful" };
    const marks = faults.length ? faults.map((fault) => shifted(fault, unit.start)) : doubt ? [doubt] : [];
    const context = [...new Set([...frame.above, before && !frame.header ? slice(before.start, before.end) : ""])];
    return { ...unit, key, correction, faults, marks, context, header: frame.header };
  });
}

// Passages are taken from the check in hand, as the sources may have been numbered anew.
function withPassage(fault, unit) {
  const same = unit.faults.find(({ start, end }) => start === fault.start && end === fault.end);
  return { passage: unit.passages[0] ?? null, ...same, ...fault };
}

// Only the sentence is labelled, so what it was read with goes in `prompt`. A table's row keeps its header.
function rowOf(report, claim, faults) {
  const lead = claim.header && `${claim.header}\n`;
  const read = [...new Set([...claim.passages, ...sidesOf(claim)].map(({ document }) => report.documents[document]))];
  return {
    text: lead + claim.text,
    evidence: (report.sources.length ? report.sources : read).map(({ text }) => text),
    prompt: [report.prompt, ...claim.context].filter(Boolean).join("\n"),
    supported: !faults.length,
    spans: faults.map((fault) => shifted(fault, narrowed(lead).length)),
  };
}

// Records that these words of the claim fail, and no others.
export function judge(report, claim, marked) {
  const faults = marked.map(({ start, end, kind }) => ({ start, end, kind }));
  const label = !faults.length ? "Support" : faults.some(({ kind }) => kind === "conflict") ? "Refute" : "Neutral";
  correct(claim.correction, { key: claim.key, words: claim.claim, label, faults, row: rowOf(report, claim, faults) });
}

export const dismiss = (report, claim, mark) =>
  judge(
    report,
    claim,
    claim.faults.filter(({ start }) => claim.start + start !== mark.start),
  );

export function giveVerdict(report, claim, label) {
  if (!label) return correct(claim.correction, null);
  const words = claim.faults.length ? claim.faults : [{ start: 0, end: claim.end - claim.start }];
  judge(report, claim, label === "Support" ? [] : words.map((fault) => ({ ...fault, kind: KIND_OF[label] })));
}
