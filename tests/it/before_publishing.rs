//! The list that ends a class's run.
