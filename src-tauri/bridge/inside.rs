//! `status` on the far side.
