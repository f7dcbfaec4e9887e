//! The folders of one run, both as the launcher sees them and as the program does.

use std::path::PathBuf;

use bstr::ByteSlice;

use crate::model::{PROGRAM_DIR, TEMP_DIR};

/// The working folder of a run that has a file system of its own.
pub const WORK: &str = "/judge/work";

pub struct RunDirs {
    /// The launcher's path to the working folder.
    pub work: PathBuf,
    /// The launcher's path to the temporary folder.
    pub temp: PathBuf,
    /// The launcher's path to the folder for the run's own copy of the program.
    pub program_copy: PathBuf,
    /// The folder on the host that holds everything that the run can write. It is `None` if the run
    /// has a file system of its own.
    pub host_dir: Option<PathBuf>,
    /// The user that the program runs as, if that is not the launcher's user.
    pub owner: Option<u32>,
    /// The program's path to the working folder.
    pub sandbox_work: String,
    /// The program's path to its temporary folder.
    pub sandbox_temp: String,
    /// The program's path to the folder that holds its built files.
    pub sandbox_program: String,
}

impl RunDirs {
    /// Replaces the placeholders for the program's folder and the temporary folder with real paths.
    pub fn expand_placeholders(&self, text: &str) -> String {
        if !text.contains('\0') {
            return text.to_owned();
        }
        text.replace(PROGRAM_DIR, &self.sandbox_program).replace(TEMP_DIR, &self.sandbox_temp)
    }

    /// Replaces the working folder's path, which may differ in each run, with [`WORK`].
    pub fn fix_folder_name(&self, output: &mut Vec<u8>) {
        if self.host_dir.is_some() && output.contains_str(&self.sandbox_work) {
            *output = output.replace(&self.sandbox_work, WORK);
        }
    }

    /// Removes these folders from a message, so that it names files as the student does.
    pub fn strip_paths(&self, text: String) -> String {
        if text.is_empty() {
            return text;
        }
        let folders = [&self.sandbox_program, &self.sandbox_work]
            .into_iter()
            .filter(|folder| !folder.is_empty());
        let text = folders.fold(text, |text, folder| {
            text.replace(&format!("{folder}/"), "").replace(folder, ".")
        });
        text.replace(&self.sandbox_temp, "/tmp")
    }
}
