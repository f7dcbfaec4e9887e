//! Names the YAML files of a package that are not read, because their names are slightly wrong.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::content::{entry_name, misnamed, settings_file};
use crate::model::split_extension;
use crate::problem::{MOST_CASES, Mistakes};

/// Lists the files that were probably meant to be `wanted`. In a package, capitals matter.
pub fn misnamed_yaml(wanted: &Path) -> Vec<PathBuf> {
    let mut found = misnamed(wanted);
    found.extend(Some(settings_file(wanted.to_owned())).filter(|other| other != wanted));
    found
}

pub fn warn(package: &Path, mistakes: &mut Mistakes) {
    for path in misnamed_yaml(&package.join("submissions/submissions.yaml")) {
        mistakes.not_read(&path, "submissions.yaml");
    }
    let walk = WalkDir::new(package.join("data")).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| split_extension(&entry_name(entry.path())).1 != "files");
    for entry in walk.flatten().take(5 * MOST_CASES) {
        let path = entry.path();
        if entry.file_type().is_dir() {
            for wanted in ["test_group.yaml", "testdata.yaml"] {
                let found = misnamed_yaml(&path.join(wanted));
                found.iter().for_each(|path| mistakes.not_read(path, wanted));
            }
        } else if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("yml"))
            && path.with_extension("in").exists()
        {
            mistakes.not_read(path, &entry_name(&path.with_extension("yaml")));
        }
    }
}
