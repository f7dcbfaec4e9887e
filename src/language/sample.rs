//! An empty program that is built with a submission's toolchain and flags, in order to test them.

use super::Plan;
use crate::model::{Data, File};

impl Plan {
    /// A program that must build if the toolchain and the flags are sound.
    pub fn sample(&self, supplied: &[File]) -> Option<Self> {
        let name = format!("Sample.{}", self.language.extensions.first()?);
        let mut files = supplied.to_vec();
        files.push(File::new(&name, Data::new(self.language.sample.as_ref()?)));
        let sample = Self { files, entry: Some(name.clone()), ..self.clone() };
        Some(sample.with_commands(vec![&name], "Sample"))
    }
}
