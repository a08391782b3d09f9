// Rows as cards or as a table. Text enters the page only as text nodes, so no cell or message can become markup.

const MAX_CARDS = 3;
const MAX_FACTS = 4;
const PICTURE_HEADER = /\b(image|img|photo|picture|thumbnail|cover|logo|poster)s?\b/;
const PICTURE_FILE = /\.(avif|gif|jpe?g|png|svg|webp)$/i;

export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

export function drawRecords(answer, table) {
  const rows = answer.records.map((record) => describe(record, answer, table));
  if (rows.length > MAX_CARDS) return drawTable(rows, answer, table);
  const label = answer.total === 0 ? "Nearest results" : "Results";
  return element("ul", { class: rows.length > 1 ? "cards" : "cards single", "aria-label": label }, ...rows.map(drawCard));
}

function webAddress(value) {
  try {
    return /^https?:\/\/\S+$/i.test(value) ? new URL(value) : null;
  } catch {
    return null;
  }
}

function spell(value, column) {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map((member) => spell(member, {})).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  if (!column.unit || column.unit === "%" || !/^-?[\d,.]+$/.test(text)) return text;
  return /^[$£€¥₹]$/.test(column.unit) ? column.unit + text : `${text} ${column.unit}`;
}

// A column that has only just been added is not in `table` yet, so the record's own headers lead.
function columnsOf(record, answer, table) {
  return [...new Set([...answer.columns, ...Object.keys(record)])]
    .filter((header) => header !== answer.columns[0])
    .map((header) => table?.columns.find((column) => column.header === header) ?? { header, label: header });
}

function describe(record, answer, table) {
  const row = { name: spell(record[answer.columns[0]], {}) || "Unnamed", facts: [], links: [], record };
  for (const column of columnsOf(record, answer, table)) {
    const text = spell(record[column.header], column);
    const url = webAddress(text);
    if (url && (PICTURE_FILE.test(url.pathname) || PICTURE_HEADER.test(column.label))) row.picture ??= url;
    else if (url) row.links.push({ label: column.label, url });
    else if (text && column.money && !row.price && /^(price)?$/.test(column.label)) row.price = text;
    else if (text) row.facts.push({ label: column.label, text });
  }
  return row;
}

function drawPicture(row) {
  if (!row.picture) return null;
  const picture = element("img", { alt: "", loading: "lazy", referrerpolicy: "no-referrer", src: row.picture });
  picture.addEventListener("error", () => picture.remove());
  return picture;
}

function drawLink(text, url) {
  return element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text);
}

function drawName(row) {
  return row.links.length ? drawLink(row.name, row.links[0].url) : row.name;
}

function drawFacts(facts) {
  const pairs = facts.map(({ label, text }) => element("div", {}, element("dt", {}, label), element("dd", {}, text)));
  return element("dl", {}, ...pairs);
}

function drawCard(row) {
  const facts = [...row.facts, ...row.links.slice(1).map(({ label, url }) => ({ label, text: drawLink(url.host, url) }))];
  const shown = facts.length > MAX_FACTS + 1 ? MAX_FACTS : facts.length;
  const more = element("summary", { "aria-label": `More about ${row.name}` }, "More");
  const body = element(
    "div",
    { class: "body" },
    element("div", { class: "heading" }, element("h3", {}, drawName(row)), row.price && element("b", {}, row.price)),
    drawFacts(facts.slice(0, shown)),
    facts.length > shown && element("details", {}, more, drawFacts(facts.slice(shown))),
  );
  return element("li", { class: "card" }, drawPicture(row), body);
}

function drawTable(rows, answer, table) {
  const columns = columnsOf(rows[0].record, answer, table)
    .filter(({ header, kind }) => answer.columns.includes(header) || !["link", "prose"].includes(kind))
    .slice(0, Math.max(MAX_FACTS + 1, answer.columns.length));
  const align = (column) => (column.kind === "number" ? { class: "number" } : {});
  const head = [{ label: answer.columns[0] }, ...columns].map((c) => element("th", { scope: "col", ...align(c) }, c.label));
  const lines = rows.map((row) => {
    const name = element("div", {}, drawPicture(row), drawName(row));
    const cells = columns.map((c) => element("td", align(c), element("span", {}, spell(row.record[c.header], c))));
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  });
  const grid = element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...lines));
  return element("div", { class: "grid", tabindex: 0, role: "region", "aria-label": "Results" }, grid);
}
