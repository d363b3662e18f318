//! `status git`.
