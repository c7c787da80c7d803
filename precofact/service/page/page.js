// Joins the form to the service, and its answers to the results.
import * as api from "./api.js";
import { $, element } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import * as form from "./form.js";
import { showChecked, showVerdict } from "./results.js";

let running = null; // the AbortController of the work in hand
let answered = null; // the request that the result on show is for

function request() {
  const { mode, text, claim, questions } = form.entered;
  const evidence = form.filledSources().map((source) => source.text);
  if (mode === "text") return { text, evidence };
  return { claim, evidence, question: questions.split("\n").filter((line) => line.trim()) };
}

function markIfStale() {
  $("stale").hidden = answered === JSON.stringify(request());
}

function tell(problem) {
  $("error").textContent = problem?.message ?? "";
  $("error").hidden = !problem;
  if (problem instanceof api.KeyProblem) {
    $("key-section").open = true;
    $("key").focus();
  }
  if (problem) $("actions").scrollIntoView({ block: "nearest" });
}

function showWork(status, busy) {
  $("status").textContent = status;
  $("submit").ariaDisabled = String(busy); // a disabled button would lose the keyboard's focus
  if (document.activeElement === $("cancel")) $("submit").focus();
  $("cancel").hidden = $("progress").hidden = !busy;
  $("progress").removeAttribute("value");
}

async function work(status, action) {
  if (running) return;
  const { signal } = (running = new AbortController());
  tell(null);
  showWork(status, true);
  $("actions").scrollIntoView({ block: "nearest" });
  const problem = await action(signal).then(() => null, (error) => error);
  running = null;
  showWork(signal.aborted ? "Cancelled." : "", false);
  if (problem && !signal.aborted) tell(problem);
}

async function hasIndex(signal) {
  const { index } = await api.info(signal);
  $("index-note").hidden = !index;
  return index;
}

async function check(signal) {
  const [asked, sources, { mode }] = [request(), form.filledSources(), form.entered];
  if (!asked[mode].trim()) {
    $(mode).focus();
    throw new api.Problem(`There is no ${mode === "text" ? "draft" : "claim"} yet. Write or paste one.`);
  }
  if (!sources.length && !(await hasIndex(signal))) throw new api.Problem("There is no source yet. Paste one, or add a file.");
  if (mode === "text") showChecked(await api.check(asked, signal, (share) => ($("progress").value = share)), sources);
  else showVerdict(await api.verify(asked, signal), sources);
  answered = JSON.stringify(asked);
  markIfStale();
  $("result").hidden = false;
  $("result").focus({ preventScroll: true });
  $("result").scrollIntoView();
}

function takeFiles(side, button, input, use) {
  const read = (files) =>
    work("Reading…", async (signal) => {
      const faults = [];
      for (const file of files) {
        try {
          use({ name: file.name, ...(await api.readFile(file, signal)) });
        } catch (error) {
          if (signal.aborted || error instanceof api.KeyProblem) throw error;
          faults.push(error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`);
        }
      }
      if (faults.length) throw new api.Problem(`Not added:\n${faults.join("\n")}`);
    });
  $(button).addEventListener("click", () => $(input).click());
  $(input).addEventListener("change", () => {
    read([...$(input).files]);
    $(input).value = "";
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    $(side).addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      $(side).classList.toggle("dropping", name === "dragover");
      if (name === "drop") read([...event.dataTransfer.files].slice(0, $(input).multiple ? undefined : 1));
    });
  }
}

takeFiles("sources-side", "add-files", "source-files", form.addSource);
takeFiles("draft-side", "open-draft", "draft-file", ({ name, text, notes }) => {
  form.replace({ ...form.entered, mode: "text", text, untouched: false });
  if (notes.length) tell(new api.Problem(`${name}: ${notes.join("; ")}.`));
});
form.onChange(markIfStale);
$("example").append(...Object.keys(EXAMPLES).map((name) => element("option", {}, name)));
$("example").addEventListener("change", ({ target }) => target.value && form.replace({ ...EXAMPLES[target.value], untouched: true }));
$("cancel").addEventListener("click", () => running?.abort());
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  work("Checking…", check);
});
hasIndex().catch(() => {}); // it may need the key, which is asked for when there is work
