//! The options that name a gradebook and the adjustments.

use std::path::PathBuf;

use crate::pipeline::GradebookOptions;

#[derive(clap::Args)]
#[group(id = "books")]
#[command(next_help_heading = "Gradebook")]
pub struct Options {
    /// Your gradebook export, or a roster with an id column; a filled copy becomes gradebook.csv
    #[arg(long, value_name = "CSV")]
    gradebook: Option<PathBuf>,
    /// The column to fill, if there is a choice
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// The column that holds the students' ids, if there is a choice
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    id_column: Option<String>,
    /// Scale to this many points [default: what the gradebook says]
    #[arg(long, value_name = "POINTS", requires = "gradebook", value_parser = points)]
    out_of: Option<f64>,
    /// Extensions and manual adjustments [default: the file named last time, or adjustments.csv
    /// among the reports]
    #[arg(long, value_name = "CSV")]
    adjustments: Option<PathBuf>,
}

fn points(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&most| most > 0.0 && most <= 1e9).ok_or("expected a number above 0")
}

impl Options {
    pub fn plain(&self) -> GradebookOptions {
        GradebookOptions {
            gradebook: self.gradebook.clone(),
            column: self.column.clone(),
            id_column: self.id_column.clone(),
            out_of: self.out_of,
            adjustments: self.adjustments.clone(),
        }
    }
}
