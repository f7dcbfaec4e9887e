//! The description of a picture, its limits, and where its men stand.

/// The largest absolute values that an input may have.
pub struct Limits {
    pub side: i64,
    pub coordinate: i64,
    pub often: i64,
}

/// The limits in the problem's statement, which the validator enforces.
pub const STATEMENT_LIMITS: Limits = Limits { side: 200, coordinate: 10_000, often: 100 };

/// The limits that the solver accepts. They are far enough below `i64::MAX` that no sum in
/// [`MenLayer::men`] overflows.
pub const SOLVER_LIMITS: Limits =
    Limits { side: 5000, coordinate: 10_i64.pow(18), often: 10_i64.pow(18) };

/// A closer spacing would put a head on the body above it.
pub const MIN_OFTEN: i64 = 2;

/// The characters that draw a man of each layer, from the head down. The nearest layer is first.
pub const FIGURES: [&[u8]; 3] = [b"OA", b"!", b"."];

/// The input's keys, in the kata's order: three for each layer, then the picture's size.
pub const KEYS: [&str; 11] = [
    "1_men_x",
    "1_men_y",
    "1_men_often",
    "2_men_x",
    "2_men_y",
    "2_men_often",
    "3_men_x",
    "3_men_y",
    "3_men_often",
    "width",
    "height",
];

pub struct Scene {
    pub width: usize,
    pub height: usize,
    pub layers: [MenLayer; 3],
}

/// One layer of the picture: a man at (`x`, `y`), repeated with a spacing of `often`.
#[derive(Clone, Copy)]
pub struct MenLayer {
    pub x: i64,
    pub y: i64,
    pub often: i64,
}

impl MenLayer {
    /// Returns the column and row of every visible point that lies `below` rows under a man.
    pub fn men(self, below: i64, scene: &Scene) -> impl Iterator<Item = (usize, usize)> {
        let Self { x, y, often } = self;
        [(x, y), (x + often, y + often / 2)].into_iter().flat_map(move |(x, y)| {
            repeats(y + below, often, scene.height).flat_map(move |row| {
                repeats(x, 2 * often, scene.width).map(move |column| (column, row))
            })
        })
    }
}

/// Returns the numbers in `0..end` that differ from `origin` by a multiple of `period`.
fn repeats(origin: i64, period: i64, end: usize) -> impl Iterator<Item = usize> {
    let saturate = |number: i64| usize::try_from(number).unwrap_or(usize::MAX);
    (saturate(origin.rem_euclid(period))..end).step_by(saturate(period))
}
