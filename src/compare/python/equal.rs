//! Decides whether two values are equal, where their numbers may only need to be close.

use std::cell::Cell;
use std::collections::VecDeque;

use super::number::Numeric;
use super::value::{DictClass, Kind, Value};
use crate::model::Tolerance;

pub struct Equality {
    tolerance: Option<Tolerance>,
    /// How many more failed matches may be tried between the items of sets and dicts. The limit
    /// keeps a hostile value from costing quadratic time.
    tries: Cell<usize>,
}

impl Equality {
    /// `size` is the length of the expected literal.
    pub fn new(tolerance: Option<Tolerance>, size: usize) -> Self {
        Self { tolerance, tries: Cell::new((1 << 22) + 64 * size) }
    }

    pub fn holds(&self, expected: &Value, actual: &Value) -> bool {
        match (&expected.kind, &actual.kind, self.tolerance) {
            (Kind::Number(e), Kind::Number(a), Some(tolerance)) => e.admits(a, tolerance),
            (Kind::List(e), Kind::List(a), _) | (Kind::Tuple(e), Kind::Tuple(a), _) => {
                e.len() == a.len() && e.iter().zip(a).all(|(e, a)| self.holds(e, a))
            }
            (Kind::Set(e), Kind::Set(a), _) | (Kind::Dict(e), Kind::Dict(a), _) => {
                let class = expected.class.filter(|_| expected.class == actual.class);
                let (e, a) = (compared_items(e, class), compared_items(a, class));
                e.len() == a.len()
                    && match self.tolerance.is_none() || class == Some(DictClass::Ordered) {
                        true => e.iter().zip(a).all(|(e, a)| self.holds(e, a)),
                        false => self.match_items(e, a.into()),
                    }
            }
            (e, a, _) => e == a,
        }
    }

    /// Matches each expected item with a different actual item. Both sides are sorted, so the first
    /// free item is nearly always the match. But a small error can change the order, as when
    /// `(1.0, 'b')` sorts before `(1.0000001, 'a')`.
    fn match_items(&self, expected: Vec<&Value>, mut free: VecDeque<&Value>) -> bool {
        let mut pairs: Vec<(&Value, &Value)> = Vec::with_capacity(expected.len());
        for item in expected {
            if let Some(partner) = self.take_partner(item, &mut free) {
                pairs.push((item, partner));
                continue;
            }
            // An earlier item may have taken the only match for this one, and may be able to use
            // another.
            let swapped = pairs.iter_mut().rev().find_map(|(earlier, taken)| {
                if !self.try_partner(item, taken)? {
                    return None;
                }
                Some(std::mem::replace(taken, self.take_partner(earlier, &mut free)?))
            });
            match swapped {
                Some(partner) => pairs.push((item, partner)),
                None => return false,
            }
        }
        true
    }

    fn take_partner<'a>(&self, item: &Value, free: &mut VecDeque<&'a Value>) -> Option<&'a Value> {
        let mut outcomes = free.iter().map_while(|candidate| self.try_partner(item, candidate));
        let index = outcomes.position(|fits| fits)?;
        free.remove(index)
    }

    /// Returns whether the two match, or `None` if no tries are left.
    fn try_partner(&self, item: &Value, candidate: &Value) -> Option<bool> {
        if self.tries.get() == 0 {
            return None;
        }
        let fits = self.holds(item, candidate);
        self.tries.set(self.tries.get().saturating_sub(usize::from(!fits)));
        Some(fits)
    }
}

/// A `Counter` ignores a count of zero, and an `OrderedDict` keeps the order in which it was written.
fn compared_items(items: &[Value], class: Option<DictClass>) -> Vec<&Value> {
    let mut items = Vec::from_iter(items);
    match class {
        Some(DictClass::Counter) => {
            let zero = Kind::Number(Box::new(Numeric::boolean(false)));
            items.retain(|entry| entry.items().last().is_some_and(|count| count.kind != zero));
        }
        Some(DictClass::Ordered) => items.sort_by_key(|entry| entry.span.start),
        None => {}
    }
    items
}
