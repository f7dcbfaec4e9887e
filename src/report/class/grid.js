// The heat map. Only the rows in view exist as elements, so a class of any size opens at once.
"use strict";

/**
 * @typedef {{name: string, title: string, share?: number | null, wide?: boolean}} Column
 * @typedef {{kind: string, text?: string, title: string, order: number}} Mark
 * @typedef {{key: string, name: string, aside: string, words: string, pinned?: boolean, verdicts: string[],
 *   score: number | null, most: number, adjusted: boolean, mark: (column: number) => Mark,
 *   open: (column?: number) => void}} Line
 */

/** In pixels, as in page.css. */
const ROW_HEIGHT = 26;
/** The columns before the marks: the name and the score. */
const LEADING = 2;

/** Text as a search sees it: without case or accents. @param {string} text */
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

class Grid {
  /** @param {string} title @param {Column[]} columns @param {Line[]} lines @param {Set<string>} kinds */
  constructor(title, columns, lines, kinds) {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    this.columns = columns;
    this.lines = lines.sort((a, b) => compare(a.name, b.name));
    this.words = new Map(lines.map((line) => [line, folded(`${line.name} ${line.words}`)]));
    this.shown = lines;
    this.sorting = { column: 0, descending: false };
    /** The cell that the keyboard is on. Row -1 is the heading. */
    this.cursor = { row: 0, column: 0 };
    /** @type {Set<string> | undefined} */
    this.only = undefined;
    /** @type {Map<number, HTMLElement>} */
    this.drawn = new Map();

    this.search = make("input", { type: "search", placeholder: "Search students  ( / )", "aria-label": "Search students" });
    const present = [...LABELS].filter(([verdict]) => lines.some((line) => line.verdicts.includes(verdict)));
    const options = [["", "Any verdict"], ...present].map(([value, label]) => make("option", { value }, label));
    this.verdict = make("select", { "aria-label": "Verdict" }, options);
    this.clear = button({ hidden: "" }, () => this.narrow(undefined), "One shared bug ✕");
    this.count = make("span", { class: "quiet", role: "status" });
    this.headings = [
      make("div", "who", "Student"),
      make("div", "score", "Score"),
      ...columns.map((column) => this.heading(column)),
    ];
    this.headings.forEach((heading, column) => {
      heading.setAttribute("role", "columnheader");
      heading.addEventListener("click", () => this.activate(-1, column));
    });
    this.head = make("div", { class: "row head", role: "row", "aria-rowindex": 1 }, this.headings);
    this.body = make("div", { class: "rows", role: "rowgroup" });
    const shape = columns.some((column) => column.wide) ? "wide" : "narrow";
    this.table = make("div", { class: `grid ${shape}`, role: "grid", tabindex: 0, "aria-label": title }, this.head, this.body);
    this.table.style.setProperty("--columns", String(columns.length));
    const legend = [...LABELS].filter(([kind]) => kinds.has(kind));
    this.element = make(
      "section",
      "card",
      make("div", "tools", make("h2", "", title), this.count, this.clear, this.search, this.verdict),
      this.table,
      make(
        "div",
        "legend quiet",
        legend.map(([kind, label]) => make("span", "labelled", glyph(kind), label)),
        lines.some((line) => line.adjusted) && make("span", "", "* after adjustments"),
        make("span", "keys", "Choose a heading to sort, or a cell to open it. Arrow keys and Enter work too."),
      ),
    );

    for (const control of [this.search, this.verdict]) control.addEventListener("input", () => this.arrange());
    this.table.addEventListener("scroll", () => this.draw());
    this.table.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(this.table);
    this.arrange();
  }

  /** @param {Column} column */
  heading({ name, title, share }) {
    const rated = share !== undefined && [meter(share), make("span", "percent", showPercent(share).replace("%", ""))];
    return make("div", { class: "column", title, "aria-label": title }, make("span", "name", name), rated);
  }

  /** Shows only the lines with these keys, or everyone. @param {string[] | undefined} keys */
  narrow(keys) {
    this.only = keys && new Set(keys);
    this.clear.hidden = !keys;
    this.search.value = this.verdict.value = "";
    this.arrange();
    this.table.focus();
  }

  /** Puts those who fail a column first. @param {number} index */
  reveal(index) {
    this.sorting = { column: index + LEADING, descending: false };
    this.arrange();
    this.table.focus();
    this.move(0, index + LEADING);
  }

  /** Filters and sorts. */
  arrange() {
    const terms = folded(this.search.value).split(/\s+/);
    const verdict = this.verdict.value;
    const { column, descending } = this.sorting;
    const matching = this.lines.filter(
      (line) =>
        terms.every((term) => this.words.get(line)?.includes(term)) &&
        (!verdict || line.verdicts.includes(verdict)) &&
        (this.only?.has(line.key) ?? true),
    );
    /** @param {Line} line @param {number} place */
    const order = (line, place) => {
      if (column >= LEADING) return line.mark(column - LEADING).order;
      return column === 0 ? place : (line.score ?? -Number.MAX_VALUE);
    };
    const keyed = matching.map((line, place) => ({ line, key: order(line, place) * (descending ? -1 : 1) }));
    keyed.sort((a, b) => Number(!!b.line.pinned) - Number(!!a.line.pinned) || a.key - b.key);
    this.shown = keyed.map(({ line }) => line);

    const [some, all] = [matching, this.lines].map((lines) => lines.filter((line) => !line.pinned).length);
    this.count.textContent = (some < all ? `${some} of ` : "") + counted(all, "student");
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
    this.table.setAttribute("aria-rowcount", String(this.shown.length + 1));
    this.body.style.height = `${Math.max(this.shown.length, 2) * ROW_HEIGHT}px`;
    this.body.replaceChildren();
    this.drawn.clear();
    this.cursor.row = Math.min(this.cursor.row, 0, this.shown.length - 1);
    this.table.scrollTop = 0;
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.table.scrollTop / ROW_HEIGHT) - 4);
    const end = Math.min(this.shown.length, first + Math.ceil(window.innerHeight / ROW_HEIGHT) + 4);
    for (const [index, row] of this.drawn) {
      if (index < first || index >= end) {
        row.remove();
        this.drawn.delete(index);
      }
    }
    // Rows stay in order, for a screen reader.
    let next = null;
    for (let index = end - 1; index >= first; index--) {
      /** @type {HTMLElement} */
      const row = this.drawn.get(index) ?? this.body.insertBefore(this.row(index), next);
      this.drawn.set(index, (next = row));
    }
    this.table.querySelector("#cursor")?.removeAttribute("id");
    this.cursorCell()?.setAttribute("id", "cursor");
    this.table.setAttribute("aria-activedescendant", "cursor");
  }

  /** @param {number} index */
  row(index) {
    const line = this.shown[index];
    const share = line.score === null || !line.most ? null : line.score / line.most;
    const score = line.score === null ? "ungraded" : showPoints(line.score) + (line.adjusted ? "*" : "");
    const about = `${score} of ${showPoints(line.most)}${line.adjusted ? ", after adjustments" : ""}`;
    const cells = [
      make("div", { class: "who", role: "rowheader", title: line.name }, line.name, " ", make("span", "quiet", line.aside)),
      make("div", { class: "score", role: "gridcell", title: about }, line.score !== null && meter(share), score),
      ...this.columns.map((_, column) => {
        const { kind, text, title } = line.mark(column);
        return make("div", { class: `glyph ${kind}`, role: "gridcell", title, "aria-label": title }, text);
      }),
    ];
    const row = make("div", { class: line.pinned ? "row pinned" : "row", role: "row", "aria-rowindex": index + 2 }, cells);
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.addEventListener("click", ({ target }) => {
      this.activate(index, Math.max(0, cells.findIndex((cell) => target instanceof Node && cell.contains(target))));
    });
    return row;
  }

  cursorCell() {
    const { row, column } = this.cursor;
    return (row < 0 ? this.head : this.drawn.get(row))?.children[column];
  }

  /** @param {number} row @param {number} column */
  activate(row, column) {
    this.cursor = { row, column };
    if (row >= 0) {
      this.draw();
      this.shown[row].open(column < LEADING ? undefined : column - LEADING);
    } else {
      const again = this.sorting.column === column;
      this.sorting = { column, descending: again ? !this.sorting.descending : column === 1 };
      this.arrange();
    }
  }

  /** @param {number} row @param {number} column */
  move(row, column) {
    this.cursor = {
      row: Math.max(-1, Math.min(row, this.shown.length - 1)),
      column: Math.max(0, Math.min(column, this.headings.length - 1)),
    };
    const top = this.cursor.row * ROW_HEIGHT;
    const room = this.table.clientHeight - this.head.offsetHeight - ROW_HEIGHT;
    this.table.scrollTop = Math.min(top, Math.max(this.table.scrollTop, top - room));
    this.draw();
    this.cursorCell()?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { row, column } = this.cursor;
    const page = Math.floor((this.table.clientHeight - this.head.offsetHeight) / ROW_HEIGHT);
    /** @type {Record<string, [number, number] | undefined>} */
    const moves = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [Math.max(0, row - page), column],
      PageDown: [row + page, column],
      Home: [event.ctrlKey ? 0 : row, 0],
      End: event.ctrlKey ? [Infinity, column] : [row, Infinity],
    };
    const place = moves[event.key];
    if (place && !event.altKey) this.move(...place);
    else if (event.key === "Enter" || event.key === " ") this.activate(row, column);
    else return;
    event.preventDefault();
  }
}
