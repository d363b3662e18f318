//! Setting up a remote host or a container.
