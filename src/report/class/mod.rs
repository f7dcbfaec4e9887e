//! `index.html`: the class report, one self-contained page for staff.
//!
//! The page holds the results as JSON, and a script draws what is on the screen. Nothing from a
//! student is ever part of its markup.

mod data;
mod excerpts;

use std::io::{self, Write};

use super::html::{BASE_STYLE, policy};
use crate::model::Results;

/// Every page that the judge writes has this near its start.
pub const MARK: &str = "<title>Class report</title>\n<style>:root {";

/// The files share one scope, as they do for the type checker. `main.js` starts the page.
const SCRIPTS: [&str; 7] = [
    include_str!("results.js"),
    include_str!("elements.js"),
    include_str!("concerns.js"),
    include_str!("summary.js"),
    include_str!("grid.js"),
    include_str!("drawer.js"),
    include_str!("main.js"),
];

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let (style, script) = ([BASE_STYLE, include_str!("page.css")].concat(), SCRIPTS.concat());
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Class report</title>
<style>{style}</style>
</head>
<body>
<noscript>This report needs JavaScript. The scores are also in grades.csv, beside it.</noscript>
<script type="application/json" id="results">"#,
        policy(&style, Some(&script))
    )?;
    let selection = excerpts::Selection::of(results);
    data::write_results(results, &selection, out)?;
    writeln!(out, "</script>\n<script>{script}</script>")?;
    // Sources and diffs are most of the file. The page is drawn before they are read, and parses them
    // only when one is asked for.
    write!(out, r#"<script type="application/json" id="excerpts">"#)?;
    data::write_excerpts(&results.excerpts, &selection, out)?;
    writeln!(out, "</script>\n</body>\n</html>")
}
