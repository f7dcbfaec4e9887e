//! Hand-ins as students really upload them.
