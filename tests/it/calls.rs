//! Cases that call a Python function.
