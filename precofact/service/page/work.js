// Runs what takes time, and says how it is going. Jobs of different kinds run side by side.
import { KeyProblem } from "./api.js";
import { $, keepingFocus } from "./dom.js";

const jobs = new Map(); // the AbortController of each, to the words for it
const problems = new Set();

export const say = (words) => ($("status").textContent = words);

// With no problem, clears those that are shown.
export function tell(problem) {
  if (problem) problems.add(problem.message);
  else problems.clear();
  $("error").textContent = [...problems].join("\n");
  $("error").hidden = !problem;
  if (problem instanceof KeyProblem) {
    $("key-section").hidden = false;
    $("key").focus();
  }
  if (problem) $("error").scrollIntoView({ block: "nearest" });
}

function draw() {
  keepingFocus($("submit"), () => ($("cancel").hidden = $("progress").hidden = !jobs.size));
  if (!jobs.size) $("progress").removeAttribute("value");
  $("doing").textContent = [...new Set(jobs.values())].join(" ");
}

export function cancel(words) {
  for (const [job, its] of jobs) if (!words || its === words) job.abort();
}

export async function run(words, action) {
  const job = new AbortController();
  jobs.set(job, words);
  draw();
  try {
    await action(job.signal);
  } catch (problem) {
    if (!job.signal.aborted) tell(problem);
  } finally {
    jobs.delete(job);
    draw();
  }
}

$("cancel").addEventListener("click", () => {
  cancel();
  say("Cancelled.");
});
