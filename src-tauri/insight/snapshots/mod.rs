//! Saving a desk, and getting it back.
