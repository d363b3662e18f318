//! A tab's sealed identity.
