//! GNU screen, which gets the title and nothing else.

use super::{Kind, plain};

pub const KIND: Kind = Kind {
    variables: &["STY"],
    tab_variables: &["STY"],
    ..Kind::new("GNU screen", |identity| plain::if_set(identity, "STY", "screen"))
};
