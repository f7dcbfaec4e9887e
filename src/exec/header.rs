//! Deciding when a precompiled header is worth making, and sharing it between builds.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::Program;
use crate::model::Digest;

/// A header costs about as much as three builds, so it is not made for fewer submissions than this.
const FEWEST_BUILDS: usize = 8;

#[derive(Default)]
pub struct PrecompiledHeaders {
    expected_builds: AtomicUsize,
    /// There is one header for each set of flags.
    slots: Mutex<HashMap<Digest, Slot>>,
}

#[derive(Default)]
struct Slot {
    /// How many builds have asked for the header.
    requests: usize,
    header: Option<Arc<Program>>,
}

impl PrecompiledHeaders {
    pub fn expect_builds(&self, builds: usize) {
        self.expected_builds.store(builds, Ordering::Relaxed);
    }

    /// One worker calls `make`. The others do not wait for it, but build without the header
    /// meanwhile.
    pub fn get_or_make(
        &self,
        key: Digest,
        make: impl FnOnce() -> Option<Program>,
    ) -> Option<Arc<Program>> {
        let slots = || self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        {
            let mut slots = slots();
            let slot = slots.entry(key).or_default();
            slot.requests += 1;
            // The second request makes the header, since a regrade may have only one build.
            if slot.requests != 2 || self.expected_builds.load(Ordering::Relaxed) < FEWEST_BUILDS {
                return slot.header.clone();
            }
        }
        let header = Arc::new(make()?);
        slots().entry(key).or_default().header = Some(Arc::clone(&header));
        Some(header)
    }
}
