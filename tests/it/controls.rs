//! The reference and a blank program as controls, and cases that would give points for nothing.
