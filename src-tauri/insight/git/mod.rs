//! The state of a repository and its pull requests.
