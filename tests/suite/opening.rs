//! Opening tabs and reading layouts in each terminal.
