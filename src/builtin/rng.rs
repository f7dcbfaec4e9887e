//! Makes random choices that stay the same across machines and releases.
//!
//! Only ChaCha's raw stream is promised to be stable, so all sampling is done here.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng as _, SeedableRng};

/// A seeded source of random choices, which also knows the size of the input to generate.
pub struct Rng {
    stream: ChaCha8Rng,
    size: usize,
}

impl Rng {
    pub fn new(seed: u64, size: u32) -> Self {
        let size = size.clamp(1, 100);
        // The size is part of the key, so that one seed at several sizes gives unrelated inputs.
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..12].copy_from_slice(&size.to_le_bytes());
        Self { stream: ChaCha8Rng::from_seed(key), size: size as usize }
    }

    /// Returns the size of the input to generate, from 1 to 100.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Returns a bound that grows evenly from `small` at size 1 to `large` at size 100.
    pub fn scaled(&self, small: usize, large: usize) -> usize {
        small + (large - small) * (self.size - 1) / 99
    }

    /// Returns a number from `low` to `high` inclusive. The ranges are so short that the bias of
    /// the modulo is negligible.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + (self.stream.next_u64() % (high - low + 1) as u64) as usize
    }

    /// Works like [`Self::between`], but often returns `low` or `high`, because edge cases reveal
    /// mistakes.
    pub fn edge_biased(&mut self, low: usize, high: usize) -> usize {
        match self.between(0, 9) {
            0 => low,
            1 | 2 => high,
            _ => self.between(low, high),
        }
    }

    /// Returns `true` with a probability of `chance` percent.
    pub fn percent(&mut self, chance: usize) -> bool {
        self.between(0, 99) < chance
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.between(0, items.len() - 1)]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.between(0, last));
        }
    }
}
