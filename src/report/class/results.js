// The results that data.rs puts in the page, and the figures that follow from them.
"use strict";

/**
 * @typedef {string | null} Key The name of a text or a diff among the excerpts.
 * @typedef {{id: string, name: string, total: number | null, max_total: number}} Student
 * @typedef {{name: string, group: string | null, hidden: boolean, extra_credit: boolean,
 *   time_limit_ms: number, memory_limit_kib: number, invocation?: string, feedback?: string,
 *   input?: Key, expected?: Key}} Case
 * @typedef {{verdict: string, score: number | null, max_score: number, partial?: boolean, ran: boolean,
 *   cut?: boolean, abridged?: boolean, bare?: boolean, reason?: string, checker?: string, hint?: string,
 *   keys?: [output: Key, stderr: Key, transcript: Key, diff: Key]}} Outcome
 * @typedef {{problem: string, student: string}} WorkName
 * @typedef {{kind: string, level: string, text: string, action?: string, submissions?: WorkName[]}} Concern
 * @typedef {[outcome: number, cpuMs: number, wallMs: number, memoryKib: number]} Cell
 * @typedef {{input: string, expected: string, actual: string, verdict: string, reason: string | null}} Counterexample
 * @typedef {{name: string, student: string | null, verdict: string, reason: string | null, notes: {text: string}[],
 *   declared: string | null, surprise: string | null, raw_score: number | null, score: number | null,
 *   adjustments: {kind: string, points: number, comment: string}[], language: string | null,
 *   sources: {path: string, text: Key}[],
 *   builds: {command: string, toolchain: string[], log: Key, hidden?: boolean}[],
 *   counterexample: Counterexample | null, cells: Cell[]}} Row
 * @typedef {{path: string, first: number, last: number}} Region
 * @typedef {{a: string, b: string, score: number, regions: [Region, Region][]}} Similar
 * @typedef {{id: string, title: string, weight: number | null, max_score: number, errors: string[],
 *   warnings: string[], cases: Case[], rows: Row[], similar: Similar[],
 *   clusters: {submissions: string[], cases: string[]}[]}} Problem
 * @typedef {[expected: number | null, actual: number | null, pieces: string[]]} DiffRow
 * @typedef {[rows: DiffRow[], more: boolean]} Diff
 */

/** @param {string} id */
function embedded(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "");
}

/**
 * @type {{version: string, isolation: string, isolation_notes: string[], notes: string[],
 *   partial: string | null, before_you_publish: Concern[] | null, nothing_to_check: string,
 *   students: Student[], problems: Problem[], outcomes: Outcome[]}}
 */
const report = embedded("results");
const studentsById = new Map(report.students.map((student) => [student.id, student]));

/** @type {{texts: Map<string, string>, diffs: Map<string, Diff>} | undefined} */
let parsedExcerpts;

function excerpts() {
  if (!parsedExcerpts) {
    const [texts, diffs] = embedded("excerpts");
    parsedExcerpts = { texts: new Map(texts), diffs: new Map(diffs) };
  }
  return parsedExcerpts;
}

/** The excerpts follow the script, and may still be on their way when the page is first drawn. */
const excerptsArrived = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

/** @param {Key | undefined} key */
function textOf(key) {
  return key ? excerpts().texts.get(key) : undefined;
}

/** The verdicts in the order of a legend, each with its label. */
const LABELS = new Map([
  ["accepted", "accepted"],
  ["partial", "partial credit"],
  ["wrong_answer", "wrong answer"],
  ["runtime_error", "runtime error"],
  ["time_limit", "time limit"],
  ["memory_limit", "memory limit"],
  ["output_limit", "output limit"],
  ["compile_error", "compile error"],
  ["missing", "missing"],
  ["skipped", "skipped"],
  ["judge_error", "not graded"],
]);

/** @param {string} verdict */
function labelOf(verdict) {
  return LABELS.get(verdict) ?? verdict;
}

/** @param {Row} row @param {number} index */
function outcomeOf(row, index) {
  return report.outcomes[row.cells[index][0]];
}

/** Its verdict, with partial credit told apart. @param {Outcome} outcome */
function kindOf(outcome) {
  return outcome.partial ? "partial" : outcome.verdict;
}

/** @param {Row} row */
function nameOf(row) {
  return row.student === null ? "Reference" : (studentsById.get(row.student)?.name ?? row.student);
}

/** Every row but the reference's. @param {Problem} problem */
function submissionsOf(problem) {
  return problem.rows.filter((row) => row.student !== null);
}

/** For each case, the share of submissions that pass it, among those that it was graded for. @param {Problem} problem */
function passRates(problem) {
  const rows = submissionsOf(problem).filter((row) => row.verdict !== "skipped");
  return problem.cases.map((_, index) => {
    const verdicts = rows.map((row) => outcomeOf(row, index).verdict);
    const graded = verdicts.filter((verdict) => verdict !== "judge_error").length;
    return graded ? verdicts.filter((verdict) => verdict === "accepted").length / graded : null;
  });
}

/** @param {number | null} points */
function showPoints(points) {
  return points === null ? "–" : String(Math.round(points * 100) / 100);
}

/** Only all and none are shown as 100 and 0. @param {number | null} share */
function showPercent(share) {
  if (share === null) return "–";
  const percent = Math.round(share * 100);
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, percent)) : percent}%`;
}

/** @param {number} ms */
function showTime(ms) {
  return ms < 1000 ? `${ms} ms` : `${showPoints(ms / 1000)} s`;
}

/** @param {number} kib */
function showMemory(kib) {
  return `${Math.round(kib / 102.4) / 10} MiB`;
}

/** @param {number} number @param {string} noun */
function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The first `most` names, and how many more there are. @param {string[]} names @param {number} most */
function listed(names, most) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
