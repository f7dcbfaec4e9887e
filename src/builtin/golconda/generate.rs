//! Makes random pictures, with men close enough together to be seen and to overlap.

use super::{KEYS, MIN_OFTEN, STATED};
use crate::builtin::dice::Dice;

/// Up to this size, coordinates stay near the picture, so that it can be checked by eye.
const NEAR_SIZE: usize = 10;

pub fn generate(seed: u64, size: u32) -> String {
    let mut dice = Dice::new(seed, size);
    let side = dice.scaled(5, STATED.side as usize);
    let mut values = Vec::new();
    for _layer in 1..=3 {
        let far = dice.size() > NEAR_SIZE && dice.percent(25);
        let reach = if far { STATED.coordinate as usize } else { side };
        for _axis in ["x", "y"] {
            values.push(dice.edgy(0, 2 * reach) as i64 - reach as i64);
        }
        let sparsest = dice.pick(&[5, dice.scaled(5, STATED.often as usize)]);
        values.push(dice.edgy(MIN_OFTEN as usize, sparsest) as i64);
    }
    values.extend([dice.edgy(1, side) as i64, dice.edgy(1, side) as i64]);

    let mut members: Vec<String> =
        std::iter::zip(KEYS, values).map(|(key, value)| format!("\"{key}\": {value}")).collect();
    if dice.percent(15) {
        dice.shuffle(&mut members);
    }
    format!("{{{}}}\n", members.join(", "))
}
