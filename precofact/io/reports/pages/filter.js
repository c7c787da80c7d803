const form = document.querySelector("form");
const rows = [...document.querySelectorAll(".row")];
const texts = rows.map((row) => row.textContent.replace(/\s+/g, " ").toLowerCase());

function filter() {
  const chosen = new FormData(form);
  const states = chosen.getAll("state");
  const wanted = chosen.get("words").trim().toLowerCase();
  rows.forEach((row, at) => {
    row.hidden = !states.includes(row.dataset.state) || !texts[at].includes(wanted);
  });
  form.elements.shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

if (form) {
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pageshow", filter); // after the browser has restored the form
}
addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".sheet:target .close")?.click();
});
