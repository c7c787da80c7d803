// Asks the service about what is entered. Each part's results are kept as they come.
import * as api from "./api.js";
import { $, counted } from "./dom.js";
import { allRead, retryLockedOut } from "./files.js";
import { asked } from "./form.js";
import { claimsOf, located, nextPart, reportFor, shareChecked, withPart } from "./report.js";
import { changed, state } from "./state.js";
import { cancel, run, say, tell } from "./work.js";

const textsOf = (sources) => sources.map(({ text }) => text);

// Whether the service has an index. It tells that only to those who have its key.
export async function learnOfIndex(signal) {
  const { index } = await api.info(signal);
  $("index-note").hidden = !index;
  retryLockedOut();
  return index;
}

// Yields the report again for each part that is checked, until it is whole.
export async function* filledIn(report, signal) {
  const record = { text: report.text, prompt: report.prompt, evidence: textsOf(report.sources) };
  for (let part = nextPart(report); part; part = nextPart(report)) {
    report = withPart(report, part, await api.check(record, part, signal));
    $("progress").value = shareChecked(report);
    yield report;
  }
}

async function checkText(question, { afresh, onResult }, signal) {
  let report = reportFor(question, afresh ? null : state.work.report);
  const [kept, isDone] = [claimsOf(report).length, !report.todo.length];
  const show = () => {
    state.work.report = report;
    changed();
    onResult();
  };
  if (report.units.length) show(); // or else the last results stay, until there are new ones
  for await (report of filledIn(report, signal)) show();
  if (isDone) say("Nothing has changed that needs checking.");
  else if (kept)
    say(`Checked ${counted(claimsOf(report).length - kept, "claim")}, and kept the results for the other ${kept}.`);
}

async function checkClaim(question, { onResult }, signal) {
  const { sources, ...record } = question;
  const row = await api.verify({ ...record, evidence: textsOf(sources) }, signal);
  state.work.verdict = { ...located(row, sources), asked: question };
  changed();
  onResult();
}

// A check that is running gives way to this one, which takes over what it had found.
export function check({ afresh = false, onFirstResult = () => {} } = {}) {
  cancel("Checking…");
  tell(null);
  say("");
  let results = 0;
  const onResult = () => results++ || onFirstResult();
  return run("Checking…", async (signal) => {
    await allRead();
    signal.throwIfAborted();
    const [question, { mode }] = [asked(), state.work];
    if (!question[mode].trim()) {
      $(mode).focus();
      throw new api.Problem(`There is no ${mode === "text" ? "draft" : "claim"} yet. Write or paste one.`);
    }
    if (!question.sources.length && !(await learnOfIndex(signal)))
      throw new api.Problem("There is no source yet. Paste one, or add a file.");
    await (mode === "text" ? checkText : checkClaim)(question, { afresh, onResult }, signal);
  });
}
