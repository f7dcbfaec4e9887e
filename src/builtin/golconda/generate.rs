//! Makes random pictures, with men close enough together to be seen and to overlap.

use super::scene::{KEYS, MIN_OFTEN, STATEMENT_LIMITS};
use crate::builtin::rng::Rng;

/// Up to this size, coordinates stay near the picture, so that it can be checked by eye.
const NEAR_SIZE: usize = 10;

pub fn generate(seed: u64, size: u32) -> String {
    let mut rng = Rng::new(seed, size);
    let side = rng.scaled(5, STATEMENT_LIMITS.side as usize);
    let mut values = Vec::new();
    for _layer in 1..=3 {
        let far = rng.size() > NEAR_SIZE && rng.percent(25);
        let reach = if far { STATEMENT_LIMITS.coordinate as usize } else { side };
        for _axis in ["x", "y"] {
            values.push(rng.edge_biased(0, 2 * reach) as i64 - reach as i64);
        }
        let sparsest = rng.pick(&[5, rng.scaled(5, STATEMENT_LIMITS.often as usize)]);
        values.push(rng.edge_biased(MIN_OFTEN as usize, sparsest) as i64);
    }
    values.extend([rng.edge_biased(1, side) as i64, rng.edge_biased(1, side) as i64]);

    let mut members: Vec<String> =
        std::iter::zip(KEYS, values).map(|(key, value)| format!("\"{key}\": {value}")).collect();
    if rng.percent(15) {
        rng.shuffle(&mut members);
    }
    format!("{{{}}}\n", members.join(", "))
}
