//! `status net`.
