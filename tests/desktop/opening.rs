//! Opening tabs and reading layouts in the real kitty.
