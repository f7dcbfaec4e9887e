// Putting the page together: a view for each problem and, where there are several, one for the totals.
"use strict";

/** How a mark sorts: failures by their kind, then by points. @param {string} kind @param {number | null} score */
function orderOf(kind, score) {
  const rank = [...LABELS.keys()].indexOf(kind);
  return (score ?? 0) + (kind === "accepted" ? LABELS.size : rank) * 1e-8;
}

/** @param {Problem} problem @param {Row} row @returns {Line} */
function caseLine(problem, row) {
  const name = nameOf(row);
  return {
    key: row.name,
    name,
    aside: row.student === null ? row.name : row.student === name ? (row.language ?? "") : row.student,
    words: `${row.student ?? ""} ${row.name} ${row.language ?? ""}`,
    pinned: row.student === null,
    verdicts: [row.verdict],
    score: row.score,
    most: problem.max_score,
    adjusted: row.adjustments.length > 0,
    mark(index) {
      const outcome = outcomeOf(row, index);
      const kind = kindOf(outcome);
      return { kind, title: `${problem.cases[index].name}: ${labelOf(kind)}`, order: orderOf(kind, outcome.score) };
    },
    open: (index) => openWork(problem, row, index),
  };
}

/** @param {Problem} problem */
function problemView(problem) {
  const [rows, rates] = [submissionsOf(problem), passRates(problem)];
  const columns = problem.cases.map(({ name, group, hidden, extra_credit }, index) => {
    const notes = [name, group && `group ${group}`, hidden && "hidden", extra_credit && "extra credit", `${showPercent(rates[index])} pass`];
    return { name, title: notes.filter(Boolean).join(", "), share: rates[index] };
  });
  const kinds = new Set();
  for (const row of problem.rows) for (const [outcome] of row.cells) kinds.add(kindOf(report.outcomes[outcome]));
  const grid = new Grid("Students and cases", columns, problem.rows.map((row) => caseLine(problem, row)), kinds);
  return [
    notices([problem]),
    make(
      "div",
      "cards",
      distribution(rows.map((row) => row.score), problem.max_score),
      verdictCounts(rows),
      hardestCases(problem, rates, (index) => grid.reveal(index)),
    ),
    grid.element,
    make("div", "cards", sharedBugs(problem, (names) => grid.narrow(names)), similarPairs(problem)),
  ];
}

/** @param {(index: number) => void} choose */
function totalsView(choose) {
  const { problems, students } = report;
  const rowsOf = problems.map((problem) => new Map(problem.rows.map((row) => [row.student, row])));
  const columns = problems.map(({ id, title, weight, max_score }) => {
    const worth = `out of ${showPoints(max_score)}${weight === null ? "" : `, worth ${showPoints(weight)} in the total`}`;
    return { name: id, title: `${title}, ${worth}`, wide: true };
  });
  /** @param {Student} student @returns {Line} */
  const line = ({ id, name, total, max_total }) => {
    const own = rowsOf.map((rows) => rows.get(id));
    return {
      key: id,
      name,
      aside: id === name ? "" : id,
      words: id,
      verdicts: own.flatMap((row) => row?.verdict ?? []),
      score: total,
      most: max_total,
      adjusted: own.some((row) => row?.adjustments.length),
      mark(index) {
        const [kind, score] = [own[index]?.verdict ?? "missing", own[index]?.score ?? null];
        const text = `${showPoints(score)} / ${showPoints(problems[index].max_score)}`;
        return { kind, text, title: `${problems[index].id}: ${labelOf(kind)}, ${text}`, order: orderOf(kind, score) };
      },
      open(index = own.findIndex(Boolean)) {
        const row = own[index];
        if (row) openWork(problems[index], row);
      },
    };
  };
  const rows = problems.flatMap(submissionsOf);
  const most = students.reduce((largest, student) => Math.max(largest, student.max_total), 0);
  const totals = distribution(students.map((student) => student.total), most);
  const grid = new Grid("Students and problems", columns, students.map(line), new Set(rows.map((row) => row.verdict)));
  return [notices(problems), make("div", "cards", totals, verdictCounts(rows), problemMeans(choose)), grid.element];
}

function themeButton() {
  const root = document.documentElement.style;
  const isDark = () => (root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  return button("theme", () => (root.colorScheme = isDark() ? "light" : "dark"), "Light or dark");
}

function start() {
  const { problems, students } = report;
  const main = make("main", "");
  const views = problems.map((problem) => ({ title: problem.title, draw: () => problemView(problem) }));
  if (problems.length !== 1) views.unshift({ title: "All problems", draw: () => totalsView((index) => show(index + 1).focus()) });
  const tabs = views.map(({ title }, index) => button("", () => show(index), title));
  /** @param {number} chosen */
  function show(chosen) {
    tabs.forEach((tab, index) => tab.setAttribute("aria-current", String(index === chosen)));
    main.replaceChildren(...views[chosen].draw());
    return tabs[chosen];
  }
  const title = problems.length === 1 ? problems[0].title : counted(problems.length, "problem");
  const facts = [
    report.partial,
    counted(students.length, "student"),
    counted(problems.reduce((sum, problem) => sum + problem.cases.length, 0), "case"),
    `isolation: ${report.isolation}`,
    `judge ${report.version}`,
  ];
  document.title = `${title}: class report`;
  const heading = make("div", "", make("h1", "", title), make("p", "quiet", facts.filter(Boolean).join(" · ")));
  const nav = tabs.length > 1 && make("nav", { "aria-label": "Problems" }, tabs);
  document.body.append(make("header", "", heading, nav, themeButton()), beforeYouPublish() ?? "", main);
  show(0);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement || document.querySelector("dialog")) return;
    event.preventDefault();
    main.querySelector("input")?.focus();
  });
}

start();
