const root = document.documentElement;
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const remember = (name, value) => {
  document.cookie = `${name}=${encodeURIComponent(value)}; path=${root.dataset.base}; max-age=31536000; samesite=lax`;
};

// Saving

const typedFields = () => all("main textarea, main input:not([type])");
const changedFields = () => typedFields().filter((field) => field.value !== field.defaultValue);
let isSaving = false;
let isLeaving = false;

async function post(address, values) {
  const headers = { "X-XSRFToken": root.dataset.xsrf, "Content-Type": "application/json" };
  const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(values) }).catch(() => null);
  if (!response) return { error: "The desk does not answer. Start it again, and look whether this was saved." };
  const unreadable = { error: `Jupyter refused this (${response.status}). Log in again in another tab.` };
  return { ...(await response.json().catch(() => unreadable)), isConflict: response.status === 409 };
}

function asBase64(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result?.split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });
}

async function valuesOf(form, button) {
  const values = {};
  for (const [name, value] of new FormData(form, button)) {
    values[name] = value instanceof File ? await asBase64(value) : value;
    if (value instanceof File) values[`${name}:name`] = value.name;
  }
  return values;
}

function go(address) {
  isLeaving = true;
  location.assign(address);
}

async function save(form, button) {
  isSaving = true;
  one("#error").hidden = true;
  const busy = one("#busy");
  busy.textContent = form.dataset.busy ?? "Saving. If a housefit command is running, this waits for it…";
  const timer = setTimeout(() => (busy.hidden = false), 500);
  const answer = await post(form.dataset.post, await valuesOf(form, button));
  clearTimeout(timer);
  busy.hidden = true;
  if (answer.error) {
    one("#error span").textContent = answer.error;
    one("#error").hidden = false;
    one("#theirs").hidden = !answer.isConflict;
    one("#mine").hidden = !answer.isConflict || !changedFields().length;
  } else if (form.dataset.into) {
    document.getElementById(form.dataset.into).innerHTML = answer.html;
  } else {
    // An undo leads back to where the change was made. What is typed in other forms comes along.
    const back = form.id === "done" && sessionStorage.getItem("back");
    const next = new URL(form.dataset.then || back || location.href, location.href);
    sessionStorage.setItem("back", here());
    keepTyped(changedFields().filter((field) => field.form !== form));
    next.searchParams.set("done", answer.done ?? 0);
    return go(next);
  }
  isSaving = false;
}

// The address of what is on the screen, which "the next one" is not.
const here = () => one("aside [aria-current]")?.href ?? location.href;

function keepTyped(fields) {
  const values = fields.map((field) => [field.name, field.value]);
  sessionStorage.setItem("typed", JSON.stringify({ item: root.dataset.item, values }));
}

function restoreTyped() {
  const typed = JSON.parse(sessionStorage.getItem("typed"));
  sessionStorage.removeItem("typed");
  if (typed?.item !== root.dataset.item) return;
  for (const [name, value] of typed.values) {
    const field = typedFields().find((each) => each.name === name);
    if (field) field.value = value;
  }
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!isSaving) save(event.target, event.submitter);
});
one("#theirs").addEventListener("click", () => go(here()));
one("#mine").addEventListener("click", () => {
  keepTyped(changedFields());
  go(here());
});
addEventListener("beforeunload", (event) => {
  if (!isLeaving && changedFields().some((field) => !field.form.dataset.into)) event.preventDefault();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
restoreTyped();

// Comments

async function preview(comment) {
  const box = one(".preview", comment.closest(".fields"));
  const text = comment.value;
  const answer = /[$*`_]/.test(text) ? await post(`${root.dataset.base}preview`, { text }) : {};
  if (text !== comment.value) return;
  box.innerHTML = answer.html ?? "";
  box.hidden = !answer.html;
}

for (const comment of all("textarea")) {
  let timer;
  comment.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => preview(comment), 250);
  });
  preview(comment);
}
for (const phrase of all("[data-phrase]")) {
  phrase.addEventListener("click", () => {
    const [score, comment] = all("input, textarea", phrase.closest(".fields"));
    score.value = phrase.dataset.score || score.value;
    comment.value = phrase.dataset.phrase;
    preview(comment);
    score.focus();
  });
}

// Keys

function press(key) {
  const quoted = CSS.escape(key);
  const stops = all(`[data-focus="${quoted}"]`);
  if (stops.length) return stops[(stops.indexOf(document.activeElement) + 1) % stops.length].focus();
  const targets = all(`[data-key="${quoted}"]`);
  const target = targets.find((each) => !each.closest("details:not([open])")) ?? targets[0];
  if (!target.matches("textarea, input:not([type=checkbox])")) return target.click();
  target.closest("details")?.setAttribute("open", "");
  target.focus();
  target.select();
}

// A written answer opens with its empty score in focus, and these keys still work from there.
const isTyping = (field, key) => field && !(field.inputMode === "decimal" && !field.value && /^[chjku?]$/.test(key));

document.addEventListener("keydown", (event) => {
  const field = event.target.closest("textarea, input:not([type=checkbox])");
  if (event.key === "Escape") {
    one("#error").hidden = true;
    field?.blur();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && field?.form) {
    field.form.requestSubmit();
  } else if (event.altKey && /^Digit[1-9]$/.test(event.code)) {
    const fields = event.target.closest(".fields") ?? one(".fields");
    const phrase = fields && all("[data-phrase]", fields)[event.code.at(-1) - 1];
    if (phrase) event.preventDefault();
    phrase?.click();
  } else if (!isTyping(field, event.key) && !(event.ctrlKey || event.metaKey || event.altKey || event.repeat) && !one("dialog[open]")) {
    const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key; // Caps Lock is not Shift
    if (!one(`[data-key="${CSS.escape(key)}"], [data-focus="${CSS.escape(key)}"]`)) return;
    event.preventDefault();
    press(key);
  }
});

// Search

const search = one("#search");
if (search) {
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const rows = all("#rows > tbody > tr").map((row) => ({ row, words: fold([...row.cells].map((cell) => cell.textContent).join(" ")) }));
  let most = 100; // laying out a thousand rows at every keystroke would lag
  const show = () => {
    const wanted = fold(search.value).split(/\s+/);
    let found = 0;
    for (const { row, words } of rows) {
      const matches = wanted.every((word) => words.includes(word));
      found += matches;
      row.hidden = !matches || found > most;
    }
    one("#more").hidden = found <= most;
    one("#found").textContent = `${Math.min(found, most)} of ${rows.length}`;
  };
  search.value = new URLSearchParams(location.search).get("search") ?? "";
  search.addEventListener("input", show);
  search.addEventListener("keydown", (event) => event.key === "Enter" && one("#rows > tbody > tr:not([hidden]) a")?.click());
  one("#more").addEventListener("click", () => {
    most = Infinity;
    show();
  });
  show();
}

// Settings

root.dataset.theme = localStorage.getItem("housefit-theme") ?? "";
one("#theme").addEventListener("click", () => {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = usual === "dark" ? "light" : "dark";
  root.dataset.theme = root.dataset.theme === other ? "" : other;
  localStorage.setItem("housefit-theme", root.dataset.theme);
});
one("#help").addEventListener("click", () => one("#keys").showModal());
one("#author")?.addEventListener("input", (event) => remember("housefit_name", event.target.value));
one("#hide-names")?.addEventListener("change", (event) => {
  remember("housefit_hide_names", event.target.checked ? "yes" : "no");
  keepTyped(changedFields());
  go(here());
});
const current = one("aside [aria-current]");
if (current) one("aside").scrollTop = current.offsetTop - innerHeight / 3;
