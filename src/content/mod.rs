//! Reading bytes: opening [`Data`](crate::model::Data), decoding text, and loading folders of files.

mod data;
mod text;
mod tree;

pub use data::{SpillDir, with_path};
pub use text::{decode, normalise};
pub use tree::{is_junk, read_tree};
