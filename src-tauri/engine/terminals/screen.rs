//! GNU screen, which gets the title and nothing else.

use super::{Kind, plain};

pub const KIND: Kind = Kind {
    display_name: "GNU screen",
    detect: |identity| plain::if_set(identity, "STY", "screen"),
    variables: &["STY"],
    tab_variables: &["STY"],
    ..plain::KIND
};
