//! Reads bytes: opens [`Data`](crate::model::Data), decodes text, and loads folders of files.

mod clutter;
mod data;
mod log_subject;
mod names;
mod text;
mod tree;

pub use clutter::{EDITOR_FOLDERS, SCRIPT_FOLDERS, is_own_script, may_be_work};
pub use clutter::{GENERATED_REASON, MARKERS};
pub use clutter::{is_cache_folder, is_generated_folder, is_generated_on_disk};
pub use data::{SpillDir, is_lfs_pointer, with_path};
pub use log_subject::{LogSubject, log_about};
pub use names::{entry_name, misnamed, settings_file};
pub use text::{TextEncoding, decode, decode_sheet, is_beyond_western, is_unicode, normalise};
pub use tree::{EXCLUDED_REASON, JUNK_REASON, SPECIAL_FILE_REASON, is_junk, read_tree};
pub use tree::{TreeError, read_hand_in};
