// The class at a glance: what needs attention, the scores, the hardest cases, shared bugs and similar code.
"use strict";

/** @param {"error" | "warning" | "note"} kind @param {string} title @param {Child[]} items */
function notice(kind, title, items) {
  if (items.length === 0) return null;
  const list = growingList(items, 4, (item) => item);
  const element = make("details", `notice ${kind}`, make("summary", "", title), list);
  element.open = kind === "error";
  return element;
}

/** @param {Problem[]} problems */
function notices(problems) {
  /** @param {Problem} problem */
  const prefix = (problem) => (problems.length > 1 ? `${problem.id}: ` : "");
  /** @param {"errors" | "warnings"} field */
  const texts = (field) => problems.flatMap((problem) => problem[field].map((text) => prefix(problem) + text));
  /** @param {(row: Row) => string | false | null} why */
  const rows = (why) =>
    problems.flatMap((problem) =>
      submissionsOf(problem).flatMap((row) => {
        const text = why(row);
        if (!text) return [];
        const link = button("link", () => openWork(problem, row), nameOf(row));
        return make("span", "", prefix(problem), link, `: ${text}`);
      }),
    );
  const [errors, warnings] = [texts("errors"), texts("warnings")];
  // A class's ungraded work and notes are under "Before you publish".
  const isUnlisted = !report.before_you_publish;
  const forgiven = rows((row) => isUnlisted && whyListed(row, "forgiven"));
  const ungraded = rows((row) => isUnlisted && row.score === null && whyListed(row, "ungraded"));
  const surprises = rows((row) => row.surprise && `declared ${row.declared}, but ${row.surprise}`);
  const lucky = rows(
    (row) => row.verdict === "accepted" && !!row.counterexample && "the cases are too weak, or the answers are hard-coded",
  );
  const notes = [...report.notes, ...report.isolation_notes.map((note) => `Isolation: ${note}`)];
  const unsafe = report.isolation === "none" ? ["Programs could read the answers, and change your files."] : [];
  return make(
    "div",
    "notices",
    notice("error", `${counted(errors.length, "error")} in the problem`, errors),
    notice("error", `${counted(ungraded.length, "submission")} not graded, and left out of the figures`, ungraded),
    notice("warning", "Graded without isolation", unsafe),
    notice("warning", `${counted(surprises.length, "example")} not as declared`, surprises),
    notice("warning", `${lucky.length} accepted despite a counterexample`, lucky),
    notice("warning", counted(warnings.length, "warning"), warnings),
    notice("note", `${counted(forgiven.length, "submission")} with notes`, forgiven),
    notice("note", counted(notes.length, "note"), notes),
  );
}

/** @param {(number | null)[]} scores @param {number} most */
function distribution(scores, most) {
  const graded = scores.filter((score) => score !== null).sort((a, b) => a - b);
  const bins = new Array(11).fill(0);
  for (const score of graded) bins[Math.max(0, Math.min(10, most ? Math.floor((score / most) * 10 + 1e-9) : 10))]++;
  const tallest = Math.max(1, ...bins);
  const bars = bins.map((count, bin) => {
    const range = bin === 10 ? "100% or more" : `from ${bin * 10}% to below ${bin * 10 + 10}%`;
    const title = `${counted(count, "student")}: ${range}`;
    const label = make("span", "axis", bin === 10 ? "100%" : `${bin * 10}+`);
    const bar = make("div", { role: "img", title }, count > 0 && String(count), make("span", "bar"), label);
    bar.style.setProperty("--share", String(count / tallest));
    return bar;
  });
  const last = graded.length - 1;
  /** @type {[string, number | null][]} */
  const figures = [
    ["mean", last < 0 ? null : graded.reduce((sum, score) => sum + score) / graded.length],
    ["median", last < 0 ? null : (graded[Math.floor(last / 2)] + graded[Math.ceil(last / 2)]) / 2],
    ["full marks", bins[10]],
    ["graded", graded.length],
  ];
  const tiles = figures.map(([name, value]) => make("p", "", make("b", "", showPoints(value)), " ", name));
  return card("Scores", `out of ${showPoints(most)}`, make("div", "figures", tiles), make("div", "histogram", bars));
}

/** @param {Child} label @param {number | null} share @param {string} figure */
function rate(label, share, figure) {
  return make("div", "rate", label, meter(share), make("span", "", figure));
}

/** @param {Row[]} rows */
function verdictCounts(rows) {
  const counts = [...LABELS.keys()]
    .map((verdict) => ({ verdict, count: rows.filter((row) => row.verdict === verdict).length }))
    .filter(({ count }) => count > 0);
  const list = growingList(counts, LABELS.size, ({ verdict, count }) =>
    rate(make("span", "labelled", glyph(verdict), labelOf(verdict)), count / rows.length, String(count)),
  );
  return card("Verdicts", counted(rows.length, "submission"), list);
}

/** @param {Problem} problem @param {(number | null)[]} rates @param {(index: number) => void} choose */
function hardestCases(problem, rates, choose) {
  const order = rates.map((_, index) => index).sort((a, b) => (rates[a] ?? 2) - (rates[b] ?? 2));
  const list = growingList(order, 7, (index) => {
    const { name } = problem.cases[index];
    return rate(button({ class: "link", title: name }, () => choose(index), name), rates[index], showPercent(rates[index]));
  });
  return card("Hardest cases", "share who pass", list);
}

/** @param {(index: number) => void} choose */
function problemMeans(choose) {
  const list = growingList([...report.problems.entries()], 7, ([index, problem]) => {
    const scores = submissionsOf(problem).flatMap((row) => row.score ?? []);
    const possible = scores.length * problem.max_score;
    const share = possible ? scores.reduce((sum, score) => sum + score) / possible : null;
    return rate(button("link", () => choose(index), problem.title), share, showPercent(share));
  });
  return card("Problems", "mean score", list);
}

/** @param {Problem} problem @param {(names: string[]) => void} narrow */
function sharedBugs(problem, narrow) {
  if (problem.clusters.length === 0) return null;
  const list = growingList(problem.clusters, 4, ({ submissions, cases }) => {
    const example = problem.rows.find((row) => row.name === submissions[0]);
    const index = problem.cases.findIndex(({ name }) => name === cases[0]);
    const outcome = example && index >= 0 ? outcomeOf(example, index) : undefined;
    return make(
      "div",
      "finding",
      make("b", "", `${counted(submissions.length, "student")} fail ${counted(cases.length, "case")} alike`),
      outcome && button("link", () => example && openWork(problem, example, index), "Example"),
      button("link", () => narrow(submissions), "Who"),
      make("p", "quiet", listed(cases, 3), outcome?.hint && ` · ${outcome.hint}`),
    );
  });
  return card("Shared bugs", "the same cases, with the same wrong output", list);
}

/** @param {Problem} problem */
function similarPairs(problem) {
  if (problem.similar.length === 0) return null;
  const list = growingList(problem.similar, 7, (pair) => {
    const [a, b] = [pair.a, pair.b].map((name) => problem.rows.find((row) => row.name === name));
    if (!a || !b) return `${pair.a} and ${pair.b}`;
    const link = button("link", () => openPair(pair, [a, b]), `${nameOf(a)} and ${nameOf(b)}`);
    return rate(link, pair.score, showPercent(pair.score));
  });
  return card("Similar code", "evidence to read, not a verdict", list);
}
