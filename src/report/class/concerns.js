// "Before you publish", the list that opens a class's report.
"use strict";

/** Why a submission is on the list: its notes, or else its reason. @param {Row} row @param {string} kind */
function whyListed(row, kind) {
  if (kind === "forgiven") return row.notes.map((note) => note.text).join("\n");
  const outcomes = row.cells.map((_, index) => outcomeOf(row, index));
  const cause = row.reason ?? outcomes.find((outcome) => outcome.verdict === row.verdict)?.reason;
  return (row.raw_score ? row.adjustments.map((step) => step.comment).join("; ") : cause) ?? labelOf(row.verdict);
}

/** Each submission that a line is about, as a link. @param {Concern} concern */
function concerned({ kind, submissions }) {
  if (!submissions) return null;
  const details = make("details", "", make("summary", "quiet", `Show ${counted(submissions.length, "submission")}`));
  /** @param {WorkName} name */
  const draw = ({ problem: id, student }) => {
    const problem = report.problems.find((own) => own.id === id);
    const row = problem?.rows.find((own) => own.student === student);
    if (!problem || !row) return student;
    const link = button("link", () => openWork(problem, row), nameOf(row));
    return make("span", "", link, report.problems.length > 1 && ` on ${id}`, `: ${whyListed(row, kind)}`);
  };
  details.append(growingList(submissions, 10, draw));
  return details;
}

function beforeYouPublish() {
  const concerns = report.before_you_publish;
  if (!concerns) return null;
  /** @param {Concern} concern */
  const line = (concern) =>
    make("div", `concern is-${concern.level}`, make("p", "", concern.text), concern.action && make("p", "action", concern.action), concerned(concern));
  const body = concerns.length ? growingList(concerns, 12, line) : make("p", "", report.nothing_to_check);
  return make("section", "card concerns", make("h2", "", "Before you publish"), body);
}
