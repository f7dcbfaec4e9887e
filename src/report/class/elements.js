// Making elements. A string is only ever added as a text node, so markup in it stays text.
"use strict";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number>} attributes A lone string is the class.
 * @param {...(Child | Child[])} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  if (typeof attributes === "object") {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  } else if (attributes) {
    element.className = attributes;
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** @param {string | Record<string, string>} attributes @param {() => void} act @param {...Child} children */
function button(attributes, act, ...children) {
  const element = make("button", attributes, children);
  element.addEventListener("click", act);
  return element;
}

/** @param {string} kind */
function glyph(kind) {
  return make("span", { class: `glyph ${kind}`, role: "img", "aria-label": labelOf(kind) });
}

/** @param {string} kind */
function badge(kind) {
  return make("span", `badge ${kind}`, labelOf(kind));
}

/** A bar that is filled to `share`. @param {number | null} share */
function meter(share) {
  const element = make("span", "meter");
  element.style.setProperty("--share", String(Math.min(1, Math.max(0, share ?? 0))));
  return element;
}

/** @param {string} title @param {string} aside @param {...(Child | Child[])} children */
function card(title, aside, ...children) {
  return make("section", "card", make("h2", "", title, " ", make("span", "quiet", aside)), ...children);
}

/**
 * A list that starts with its first few items, and grows on request.
 * @template Item
 * @param {Item[]} items
 * @param {number} few
 * @param {(item: Item) => Child} draw
 */
function growingList(items, few, draw) {
  const list = make("ul", "list");
  const more = button("link more", () => grow(100)?.querySelector("button")?.focus());
  /** @param {number} count */
  function grow(count) {
    const start = list.childElementCount;
    list.append(...items.slice(start, start + count).map((item) => make("li", "", draw(item))));
    more.textContent = `Show ${items.length - list.childElementCount} more`;
    more.hidden = list.childElementCount === items.length;
    return list.children.item(start);
  }
  grow(few);
  return make("div", "", list, more);
}

/** @param {string} kind @param {string | null | undefined} text */
function remark(kind, text) {
  return text ? make("p", `remark ${kind.replace(" ", "-")}`, kind && make("b", "", `${kind} `), text) : null;
}

/** @param {string} heading @param {string | undefined} text */
function block(heading, text) {
  if (text === undefined) return null;
  return make("div", "", make("h4", "", heading), make("pre", { tabindex: 0 }, make("code", "", text)));
}

/** Source with line numbers. @param {string} text @param {number} first @param {number} [last] */
function listing(text, first, last) {
  const lines = text.replace(/\n$/, "").split("\n").slice(first - 1, last);
  const numbers = make("span", { class: "numbers", "aria-hidden": "true" }, lines.map((_, n) => n + first).join("\n"));
  return make("pre", { class: "listing", tabindex: 0 }, numbers, make("code", "", lines.join("\n")));
}

/** The expected output beside the program's. @param {Diff} diff */
function sideBySide([rows, more]) {
  /** @param {DiffRow | undefined} row @param {0 | 1} which */
  const side = (row, which) => {
    if (!row) return [make("td", ""), make("td", "")];
    const pieces = row[2].map((piece, index) => (index % 2 ? make("mark", "", piece) : piece));
    return [make("td", "number", String(row[which])), make("td", "line", pieces)];
  };
  const body = make("tbody", "");
  /** @type {DiffRow[]} */
  const run = [];
  const flush = () => {
    const left = run.filter(([expected]) => expected !== null);
    const right = run.splice(0).filter(([, actual]) => actual !== null);
    for (let n = 0; n < Math.max(left.length, right.length); n++) {
      body.append(make("tr", "differs", side(left[n], 0), side(right[n], 1)));
    }
  };
  for (const row of rows) {
    if (row.includes(null)) {
      run.push(row);
    } else {
      flush();
      body.append(make("tr", "", side(row, 0), side(row, 1)));
    }
  }
  flush();
  if (more) body.append(make("tr", "", make("td", { class: "more", colspan: 4 }, "…")));
  const headings = ["− expected", "+ output"].map((heading) => make("th", { colspan: 2 }, heading));
  return make("table", "diff", make("thead", "", make("tr", "", headings)), body);
}
