//! `grades.csv`: a row for each student, and a column for each problem.

use std::collections::HashMap;
use std::io::{self, Write};

use crate::model::{Results, escape_line};

/// Text that a spreadsheet will not take for a formula.
pub fn as_text(cell: &str) -> String {
    let cell = escape_line(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

/// An ungraded score is an empty cell, never a zero. Partial results have one more column, which
/// says so on every row.
pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    // Without a BOM, Excel reads accents wrongly. Without accents, a BOM only gets in the way.
    if !results.students.iter().all(|student| student.id.is_ascii() && student.name.is_ascii()) {
        out.write_all("\u{feff}".as_bytes())?;
    }
    let (mut csv, partial) = (csv::Writer::from_writer(out), results.partial_notice());
    let columns = results
        .problems
        .iter()
        .flat_map(|problem| [as_text(&problem.id), as_text(&format!("{} verdict", problem.id))]);
    csv.write_record(
        ["student", "name", "total", "max_total"]
            .map(String::from)
            .into_iter()
            .chain(columns)
            .chain(["isolation".into()])
            .chain(partial.as_ref().map(|_| "partial".into())),
    )?;
    let rows: Vec<HashMap<_, _>> = results
        .problems
        .iter()
        .map(|problem| problem.graded().map(|row| (row.student.as_deref(), row)).collect())
        .collect();
    let number = |score: Option<f64>| score.map(|score| score.to_string()).unwrap_or_default();
    for student in &results.students {
        let own = rows.iter().map(|rows| rows.get(&Some(student.id.as_str())));
        let cells = own.flat_map(|row| {
            row.map(|row| [number(row.score), row.verdict.to_string()]).unwrap_or_default()
        });
        let first = [
            as_text(&student.id),
            as_text(&student.name),
            number(student.total),
            student.max_total.to_string(),
        ];
        let last = [results.isolation.to_string()].into_iter().chain(partial.clone());
        csv.write_record(first.into_iter().chain(cells).chain(last))?;
    }
    csv.flush()
}
