import { drawRecords, element } from "./records.js";

const byId = (id) => document.getElementById(id);
const [log, input, spoken] = ["log", "message", "spoken"].map(byId);
const hasKeyboard = matchMedia("(pointer: fine)").matches;

let tables = [];
let chat = { id: null, busy: false };

async function call(method, path, body) {
  const options = { method, headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) };
  const response = await fetch(`v1/${path}`, options).catch(() => {
    throw new Error("the server cannot be reached");
  });
  const data = await response.json().catch(() => null);
  if (response.ok) return data;
  throw Object.assign(new Error(data?.error?.message ?? "something went wrong"), { status: response.status });
}

async function ask(own, text) {
  own.id ??= (await call("POST", "conversations")).id;
  try {
    return await call("POST", `conversations/${own.id}/messages`, { text });
  } catch (error) {
    if (error.status !== 404) throw error;
    // Answering at once could ignore something that the visitor still counts on, such as an allergy.
    own.id = null;
    throw new Error("this chat was idle for too long, so I have forgotten what you told me. Please tell me again");
  }
}

function drawReading(answer) {
  const parts = answer.reading.length ? answer.reading : [answer.query];
  const count = answer.total === null ? "" : `${answer.total.toLocaleString()} ${answer.total === 1 ? "match" : "matches"}`;
  const chips = parts.map((part) => element("span", { class: "chip" }, part));
  return element("p", { class: "reading", title: answer.query }, "Read as ", ...chips, count && element("span", {}, count));
}

function drawAnswer(answer) {
  const table = tables.find(({ name }) => name === answer.table);
  return [
    element("p", { class: "text" }, answer.text),
    answer.records.length && drawRecords(answer, table),
    answer.query && drawReading(answer),
  ].filter(Boolean);
}

async function send(text) {
  const own = chat;
  if (own.busy || !text.trim()) return;
  own.busy = true;
  input.value = "";
  byId("welcome").hidden = true;
  byId("send").setAttribute("aria-disabled", true);
  const dots = element("p", { class: "dots", "aria-hidden": true }, ...[1, 2, 3].map(() => element("i", {})));
  const reply = element("div", { class: "reply", "aria-busy": true }, dots);
  const question = element("h2", { class: "question" }, element("span", { class: "unseen" }, "You asked: "), text);
  const turn = element("article", {}, question, reply);
  log.append(turn);
  turn.scrollIntoView();
  spoken.textContent = "";
  try {
    reply.replaceChildren(...drawAnswer(await ask(own, text)));
  } catch (error) {
    reply.replaceChildren(element("p", { class: "text fault" }, `Sorry, ${error.message}.`));
    if (own === chat) input.value ||= text;
  }
  own.busy = false;
  if (own !== chat) return;
  reply.removeAttribute("aria-busy");
  byId("send").removeAttribute("aria-disabled");
  spoken.textContent = reply.firstChild.textContent;
  turn.scrollIntoView();
}

function restart() {
  if (chat.id) call("DELETE", `conversations/${chat.id}`).catch(() => {}); // it expires anyway
  chat = { id: null, busy: false };
  log.replaceChildren();
  byId("welcome").hidden = false;
  byId("send").removeAttribute("aria-disabled");
  spoken.textContent = "Started a new chat.";
  input.focus();
}

function drawSuggestion(question) {
  const button = element("button", { type: "button" }, question);
  button.addEventListener("click", () => {
    send(question);
    (hasKeyboard ? input : byId("scroller")).focus();
  });
  return element("li", {}, button);
}

async function introduce() {
  tables = await call("GET", "tables");
  const rows = tables.reduce((sum, table) => sum + table.rows, 0);
  document.title = byId("title").textContent = tables.map(({ title }) => title).join(" · ");
  byId("subtitle").textContent = `${rows.toLocaleString()} ${rows === 1 ? "entry" : "entries"}`;
  if (tables[0].greeting) byId("greeting").textContent = tables[0].greeting;
  const questions = tables.flatMap(({ suggestions }) => suggestions.slice(0, Math.ceil(4 / tables.length)));
  byId("suggestions").replaceChildren(...questions.slice(0, 4).map(drawSuggestion));
}

byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  send(input.value);
});
byId("restart").addEventListener("click", restart);
addEventListener("keydown", ({ key }) => key === "Escape" && parent !== window && parent.postMessage("qtod:close", "*"));
if (hasKeyboard) input.focus();
introduce().catch((error) => (byId("subtitle").textContent = `Sorry, ${error.message}.`));
