//! Agents that have said nothing yet.
