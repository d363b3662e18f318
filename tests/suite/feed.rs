//! `status feed`.
