//! Python's values, in a form where `==` works as in Python and sorting puts equal values together.

use std::cmp::Ordering;
use std::ops::Range;

use super::number::Numeric;
use crate::compare::text::fold_char;
use crate::model::Folding;

pub struct Value {
    pub kind: Kind,
    /// Where the value is in the source. Comparisons ignore this.
    pub span: Range<usize>,
    /// Sorting ignores this too.
    pub class: Option<DictClass>,
}

/// Two dicts of one such class are compared in its own way.
#[derive(Clone, Copy, PartialEq)]
pub enum DictClass {
    Counter,
    Ordered,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    None,
    Number(Box<Numeric>),
    /// A string is stored as code points, because it may hold lone surrogates.
    Str(Vec<u32>),
    Bytes(Vec<u32>),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    /// The items are sorted. A `frozenset` is stored as a set too, because it equals the `set` of
    /// the same items.
    Set(Vec<Value>),
    /// The entries are sorted, and each is a tuple of a key and its value.
    Dict(Vec<Value>),
}

impl Kind {
    pub fn set(mut items: Vec<Value>) -> Self {
        items.sort();
        items.dedup();
        Self::Set(items)
    }

    pub fn dict(mut entries: Vec<(Value, Value)>) -> Self {
        // The last entry for a key wins. After reversing, the stable sort puts that entry first,
        // and `dedup_by` keeps the first.
        entries.reverse();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        let tuple = |(key, value): (Value, Value)| Value {
            span: key.span.start..value.span.end,
            kind: Self::Tuple(vec![key, value]),
            class: None,
        };
        Self::Dict(entries.into_iter().map(tuple).collect())
    }
}

impl Value {
    pub fn items(&self) -> &[Value] {
        match &self.kind {
            Kind::List(items) | Kind::Tuple(items) | Kind::Set(items) | Kind::Dict(items) => items,
            _ => &[],
        }
    }

    /// Folds the letter case of every string. Items that become equal are all kept, so `{'a', 'A'}`
    /// still has two.
    pub fn fold(&mut self, folding: Folding) {
        match &mut self.kind {
            _ if folding == Folding::None => {}
            Kind::Str(points) => {
                for point in points {
                    *point =
                        char::from_u32(*point).map_or(*point, |c| fold_char(c, folding).into());
                }
            }
            Kind::List(items) | Kind::Tuple(items) => {
                items.iter_mut().for_each(|item| item.fold(folding));
            }
            Kind::Set(items) | Kind::Dict(items) => {
                items.iter_mut().for_each(|item| item.fold(folding));
                items.sort();
            }
            Kind::None | Kind::Number(_) | Kind::Bytes(_) => {}
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        self.kind.cmp(&other.kind)
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl Eq for Value {}
