//! Everything that is shown or written. All of it is rendered from [`Results`].

mod changes;
mod failure;
pub mod github;
pub mod gradebook;
mod grades;
mod json;
mod junit;
mod output;
mod terminal;

use std::io;
use std::path::Path;

pub use changes::Earlier;
pub use json::{RESULTS, read, write as write_json};
pub use terminal::{Audience, render};

use crate::model::Results;
use output::Folder;

/// Writes every report into `dir`. `earlier` is what the folder held before.
pub fn write_all(results: &Results, dir: &Path, earlier: &Earlier) -> io::Result<()> {
    let mut folder = Folder::open(dir)?;
    folder.stage(RESULTS, |out| json::write(results, out))?;
    folder.stage("junit.xml", |out| junit::write(results, out))?;
    folder.stage("grades.csv", |out| grades::write(results, out))?;
    if earlier.differs_from(results) {
        folder.archive(RESULTS)?;
    }
    folder.commit()
}
