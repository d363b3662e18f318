//! What sessions are called.
