// The panel that opens over the page: one student's work, or two students' similar code.
"use strict";

/** @param {string} title @param {Child[]} beside @param {Child[]} content */
function openDrawer(title, beside, content) {
  document.querySelector("dialog")?.close();
  const drawer = make("dialog", { "aria-label": title });
  const close = button({ class: "close", "aria-label": "Close" }, () => drawer.close(), "✕");
  const header = make("header", "", make("h2", "", title), beside, close);
  drawer.append(header, make("div", "content", content));
  drawer.addEventListener("close", () => drawer.remove());
  // A press on the backdrop has the dialog itself as its target.
  drawer.addEventListener("mousedown", ({ target }) => target === drawer && drawer.close());
  document.body.append(drawer);
  drawer.showModal();
}

/** @param {Problem} problem @param {Row} row @param {number} index */
function caseDetails(problem, row, index) {
  const [info, outcome] = [problem.cases[index], outcomeOf(row, index)];
  const [, cpu, wall, memory] = row.cells[index];
  const [output, stderr, transcript, diffKey] = outcome.keys ?? [];
  const diff = diffKey ? excerpts().diffs.get(diffKey) : undefined;
  const tags = [info.group !== "hidden" && info.group, info.hidden && "hidden", info.extra_credit && "extra credit"];
  const facts = [
    `${showPoints(outcome.score)} of ${counted(Number(showPoints(outcome.max_score)), "point")}`,
    outcome.ran && `${showTime(cpu)} of CPU time, ${showTime(wall)} by the clock, ${showMemory(memory)}`,
    `limits: ${showTime(info.time_limit_ms)}, ${showMemory(info.memory_limit_kib)}`,
  ];
  const outputs = diff ? [] : [block("expected", textOf(info.expected)), block("output", textOf(output))];
  const heading = make("h3", "", info.name);
  return make(
    "div",
    "",
    make("div", "line-up", heading, badge(kindOf(outcome)), tags.map((tag) => tag && make("span", "tag", tag))),
    make("p", "quiet", facts.filter(Boolean).join(" · ")),
    remark("", outcome.reason),
    remark("checker", outcome.checker),
    remark("hint", outcome.hint),
    outcome.verdict !== "accepted" && remark("feedback", info.feedback),
    block("run", info.invocation),
    block("input", textOf(info.input)),
    diff && sideBySide(diff),
    make("div", "beside", outputs),
    block("transcript (> from the program, < to it)", textOf(transcript)),
    block("stderr", textOf(stderr)),
    outcome.bare && remark("left out", "This page has no room for the messages on this case. They are in results.json."),
    outcome.cut && remark("left out", "This page has no room for what the program printed here. It is in results.json."),
    outcome.abridged &&
      remark("left out", "The program printed too much to store. To see this case, run it with --solution and --case."),
  );
}

/** A strip of the cases, above the one that is chosen. @param {Problem} problem @param {Row} row @param {number} first */
function caseBrowser(problem, row, first) {
  const details = make("div", { role: "tabpanel" });
  const tabs = problem.cases.map(({ name }, index) => {
    const kind = kindOf(outcomeOf(row, index));
    const title = `${name}: ${labelOf(kind)}`;
    return button({ class: `glyph ${kind}`, role: "tab", title, "aria-label": title }, () => choose(index));
  });
  /** @param {number} chosen */
  function choose(chosen) {
    tabs.forEach((tab, index) => {
      tab.tabIndex = index === chosen ? 0 : -1;
      tab.setAttribute("aria-selected", String(index === chosen));
    });
    details.replaceChildren(caseDetails(problem, row, chosen));
    tabs[chosen].focus();
  }
  const strip = make("div", { class: "strip", role: "tablist", "aria-label": "Cases" }, tabs);
  strip.addEventListener("keydown", ({ key }) => {
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    if (step) choose((tabs.findIndex((tab) => tab.tabIndex === 0) + step + tabs.length) % tabs.length);
  });
  choose(first);
  tabs[first].autofocus = true;
  return make("div", "", strip, details);
}

/** @param {Row} row */
function ledger(row) {
  /** @param {string} kind @param {string} comment @param {string} points */
  const entry = (kind, comment, points) => make("tr", "", make("th", "", kind), make("td", "", comment), make("td", "", points));
  return make(
    "table",
    "ledger",
    entry("From the cases", "", showPoints(row.raw_score)),
    row.adjustments.map(({ kind, comment, points }) => entry(kind, comment, (points > 0 ? "+" : "") + showPoints(points))),
    entry("Score", "", showPoints(row.score)),
  );
}

/** @param {Counterexample} found */
function counterexample(found) {
  return make(
    "div",
    "",
    make("div", "line-up", make("h3", "", "Counterexample"), badge(found.verdict)),
    remark("", found.reason),
    make("div", "beside", block("input", found.input), block("expected", found.expected), block("output", found.actual)),
  );
}

/** @param {Row["builds"][number]} build */
function buildDetails({ command, toolchain, log, hidden }) {
  const recipe = make("details", "", make("summary", "quiet", toolchain.join(", ") || "Command"), block("command", command));
  return make(
    "div",
    "",
    make("h3", "", hidden ? "Build for hidden cases" : "Build"),
    command ? recipe : make("p", "quiet", toolchain.join(", ")),
    block("compiler output", textOf(log)),
  );
}

/** Without `index`, it starts at the first case that has its verdict. @param {Problem} problem @param {Row} row @param {number} [index] */
async function openWork(problem, row, index) {
  await excerptsArrived;
  const telling = row.cells.findIndex((_, n) => outcomeOf(row, n).verdict === row.verdict);
  const about = [report.problems.length > 1 && problem.id, row.name, row.language].filter(Boolean).join(" · ");
  const score = row.score === null ? "" : `${showPoints(row.score)} / ${showPoints(problem.max_score)}`;
  const builds = row.builds.filter((build) => build.command || build.toolchain.length).map(buildDetails);
  const unbuilt = row.verdict === "compile_error";
  const sources = row.sources.flatMap(({ path, text }) => {
    const source = textOf(text);
    const absent = "Not shown: it is empty, binary or too large.";
    return [make("h3", "", path), source ? listing(source, 1) : make("p", "quiet", absent)];
  });
  openDrawer(
    nameOf(row),
    [make("span", "quiet about", about), badge(row.verdict), make("b", "", score)],
    [
      remark("", row.reason),
      ...row.notes.map((note) => remark("note", note.text)),
      remark("declared", row.declared && row.declared + (row.surprise ? `, but ${row.surprise}` : "")),
      row.adjustments.length > 0 && ledger(row),
      ...(unbuilt ? builds : []),
      row.cells.length > 0 && caseBrowser(problem, row, index ?? Math.max(0, telling)),
      row.counterexample && counterexample(row.counterexample),
      ...(unbuilt ? [] : builds),
      ...sources,
    ],
  );
}

/** @param {Similar} pair @param {[Row, Row]} rows */
async function openPair(pair, rows) {
  await excerptsArrived;
  /** @param {Region} region @param {number} side */
  const excerpt = ({ path, first, last }, side) => {
    const source = textOf(rows[side].sources.find((file) => file.path === path)?.text);
    const heading = make("p", "quiet place", make("b", "", nameOf(rows[side])), ` ${path}, lines ${first}–${last}`);
    return make("div", "", heading, source ? listing(source, first, last) : "The source is too large to show.");
  };
  const about = `${counted(pair.regions.length, "matched region")}: evidence to read, not a verdict`;
  openDrawer(
    rows.map(nameOf).join(" and "),
    [make("span", "quiet about", about), make("b", "", `${showPercent(pair.score)} alike`)],
    pair.regions.map((regions) => make("div", "beside", regions.map(excerpt))),
  );
}
