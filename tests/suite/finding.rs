//! Finding an agent whatever it is called, and its tab through a second pty.
