//! Everything that is shown or written. All of it is rendered from [`Results`].

mod changes;
mod class;
mod failure;
mod feedback;
pub mod github;
pub mod gradebook;
mod grades;
pub mod gradescope;
mod html;
mod json;
mod junit;
mod output;
mod terminal;
mod view;

use std::io;
use std::path::Path;

pub use changes::Earlier;
pub use json::{RESULTS, read, write as write_json};
pub use terminal::{Audience, render};

use crate::model::Results;
use output::Folder;

/// Writes every report into `dir`. `earlier` is what the folder held before.
pub fn write_all(results: &Results, dir: &Path, earlier: &Earlier) -> io::Result<()> {
    let folder = Folder::open(dir)?;
    folder.stage(RESULTS, |out| json::write(results, out))?;
    let junit = || folder.stage("junit.xml", |out| junit::write(results, out));
    let class = || folder.stage("index.html", |out| class::write(results, out));
    let ((junit, class), pages) =
        rayon::join(|| rayon::join(junit, class), || feedback::stage(results, &folder));
    junit.and(class).and(pages)?;
    folder.stage("grades.csv", |out| grades::write(results, out))?;
    if earlier.differs_from(results) {
        folder.archive(RESULTS)?;
    }
    folder.commit()
}
