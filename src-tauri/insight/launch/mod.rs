//! Starting and resuming agents.
