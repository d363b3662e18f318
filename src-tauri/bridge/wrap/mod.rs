//! `status wrap`.
