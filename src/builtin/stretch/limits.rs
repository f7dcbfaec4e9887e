//! How large an input may be.

pub struct Limits {
    pub rows: usize,
    pub columns: usize,
    pub puzzles: usize,
}

/// The limits in the problem's statement, which the validator enforces.
pub const STATEMENT_LIMITS: Limits = Limits { rows: 30, columns: 60, puzzles: 50 };

/// The limits that the solver accepts.
pub const SOLVER_LIMITS: Limits = Limits { rows: 1000, columns: 1000, puzzles: 10_000 };
