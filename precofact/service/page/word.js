// The draft as a Word file, with a comment on each mark that the editor has not dismissed.
import { commented, Problem } from "./api.js";
import { filledIn } from "./checking.js";
import { $, download } from "./dom.js";
import { reviewedClaims } from "./marks.js";
import { shifted } from "./offsets.js";
import { originalOf } from "./originals.js";
import { reportFor } from "./report.js";
import { onChange, state } from "./state.js";
import { outcomeOf } from "./summary.js";
import { run, tell } from "./work.js";

// The row that the service would have given for the whole text, with the editor's corrections.
function rowOf(report) {
  const claims = reviewedClaims(report);
  const settled = { conflict: null, miscited: false, needs_review: false, review_reasons: [], warnings: [] };
  const fieldsOf = ({ key, correction, faults, marks, context, header, declined, isUnsure, ...claim }) => ({
    ...claim,
    ...(correction && settled),
  });
  return {
    id: 1,
    text: report.text,
    evidence: [], // each passage has its own words and place
    prompt: report.prompt,
    ...outcomeOf(report, claims),
    spans: claims.flatMap(({ faults, start }) => faults.map((fault) => shifted(fault, start))),
    claims: claims.map(fieldsOf),
    skipped: report.units.filter(({ reason }) => reason),
    warnings: [],
  };
}

function save(ending, write) {
  const stem = state.work.draft?.name.replace(/\.\w+$/, "") ?? "draft";
  tell(null);
  run("Writing the comments…", async (signal) => download(await write(state.work, signal), `${stem}-${ending}.docx`));
}

const inNewFile = ({ report }, signal) => commented(rowOf(report), null, signal);

// The comments go on the words that the file has, so where the page's text differs, those are checked first.
async function inOwnFile({ draft, report: latest }, signal) {
  const bytes = await originalOf(draft.original);
  if (!bytes) throw new Problem(`The browser no longer has ${draft.name}. Open it again as the draft.`);
  let report = reportFor({ text: draft.text, prompt: latest.prompt, sources: latest.sources }, latest);
  for await (const fuller of filledIn(report, signal)) report = fuller;
  return commented(rowOf(report), bytes, signal);
}

function draw() {
  const { report, draft } = state.work;
  const isWhole = report?.todo.length === 0;
  const hasOwn = isWhole && Boolean(draft?.original);
  const isEdited = hasOwn && draft.text !== report.text;
  $("word-own").hidden = !hasOwn;
  $("word-own").textContent = `Download ${draft?.name} with comments`;
  $("word-new").hidden = !isWhole || (hasOwn && !isEdited);
  $("word-new").textContent = isEdited ? "Download the edited text as a new file" : "Download as Word, with comments";
  $("word-note").hidden = !isEdited;
}

onChange(draw);
$("word-own").addEventListener("click", () => save("comments", inOwnFile));
$("word-new").addEventListener("click", () => save($("word-own").hidden ? "comments" : "edited", inNewFile));
