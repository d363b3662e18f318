//! What `install` has recorded.
