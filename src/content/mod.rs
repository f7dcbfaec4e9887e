//! Reads bytes: opens [`Data`](crate::model::Data), decodes text, and loads folders of files.

mod data;
mod log_subject;
mod names;
mod text;
mod tree;

pub use data::{SpillDir, with_path};
pub use log_subject::{LogSubject, log_about};
pub use names::{entry_name, misnamed, settings_file};
pub use text::{TextEncoding, decode, decode_sheet, normalise};
pub use tree::{EXCLUDED_REASON, JUNK_REASON, SPECIAL_FILE_REASON, is_junk, read_tree};
