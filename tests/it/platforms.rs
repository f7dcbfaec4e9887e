//! Downloads, gradebooks and packages as other systems really write them.
