// Joins the form to the service, and what is known to the results.
import { KeyProblem } from "./api.js";
import { check, learnOfIndex } from "./checking.js";
import { $, element, keepingFocus } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { asked, replace } from "./form.js";
import { isAbout, sameSources } from "./report.js";
import { showReport } from "./review.js";
import { changed, onChange, state } from "./state.js";
import { showVerdict } from "./verdict.js";
import "./word.js";
import { tell } from "./work.js";

const TYPING_MILLISECONDS = 300;
let typing = null;

function isStale(result) {
  const now = asked();
  if (state.work.mode === "text") return !isAbout(result, now);
  const { claim, question, sources } = result.asked;
  return claim !== now.claim || `${question}` !== `${now.question}` || !sameSources(sources, now.sources);
}

function drawResult() {
  const { mode, report, verdict } = state.work;
  const result = mode === "text" ? report : verdict;
  $("result").hidden = !result;
  if (!result) return;
  keepingFocus($("result"), () => {
    $("stale").hidden = !isStale(result);
    if (mode === "text") showReport(result, !$("stale").hidden);
    else showVerdict(result);
  });
}

function goToResult() {
  if (document.activeElement.tagName === "TEXTAREA") return; // the user has gone on writing
  $("result").focus({ preventScroll: true });
  $("actions").scrollIntoView();
}

onChange(drawResult);
changed();
$("example").append(...Object.keys(EXAMPLES).map((name) => element("option", {}, name)));
$("example").addEventListener("change", ({ target }) => {
  if (target.value) replace({ ...EXAMPLES[target.value], isExample: true });
});
$("example").addEventListener("blur", ({ target }) => (target.value = "")); // so that the same one can be picked again
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  check({ onFirstResult: goToResult });
});
$("check-again").addEventListener("click", () => check());
$("check-rest").addEventListener("click", () => check());
$("check-all").addEventListener("click", () => check({ afresh: true }));
$("key").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(
    () =>
      learnOfIndex().then(
        () => tell(null),
        () => {},
      ),
    TYPING_MILLISECONDS,
  );
});
learnOfIndex().catch((problem) => ($("key-section").hidden = !(problem instanceof KeyProblem)));
