//! The declared half: what the agent or the user said.

use serde::{Deserialize, Serialize};

use super::{Color, Latest, Stamp, Variant};
use crate::{secrets, text};

/// The limit is in bytes.
pub const LABEL_LIMIT: usize = 512;
/// How many declarations may overtake one another and still be put back in order.
const REORDER_WINDOW: usize = 8;

/// A label as it is stored and shown: printable, with its secrets masked, and within the limit.
pub fn fit_label(given: &str) -> String {
    let mut label = secrets::mask(&text::printable(given));
    label.truncate(label.floor_char_boundary(LABEL_LIMIT));
    label
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    /// [`Color::None`] is a cleared tab.
    pub color: Color,
    /// It is empty if none was given: a default label is not a declaration.
    pub label: String,
    pub at: Stamp,
    pub variant: Variant,
    pub variant_at: Stamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Declaration {
    /// Replaces whatever stood before.
    Set(Declared),
    /// A green from a script, which yields to a colour that needs the user.
    DeferentialGreen {
        label: String,
        variant: Variant,
    },
    /// A lightblue with no reason. Where a reason stands, it only adds the stop mark.
    Call {
        variant: Variant,
    },
    Variant(Variant),
}

impl Declared {
    pub fn new(color: Color, label: &str, variant: Variant, at: Stamp) -> Self {
        let variant = if variant.fits(color) { variant } else { Variant::Plain };
        Self { color, label: label.to_owned(), at, variant, variant_at: at }
    }
}

impl Declaration {
    fn applied_to(&self, before: Option<Declared>, at: Stamp) -> Declared {
        // With nothing declared, a bare green stands for "let the activity decide".
        let before = before.unwrap_or_else(|| Declared::new(Color::Green, "", Variant::Plain, at));
        match self {
            Self::Set(declared) => declared.clone(),
            Self::DeferentialGreen { .. } if before.color.needs_user() => before,
            Self::DeferentialGreen { label, variant } if label.is_empty() && before.color == Color::Green => {
                if *variant == Variant::Plain && before.variant.is_tint() {
                    before
                } else {
                    Declared::new(Color::Green, &before.label, *variant, at)
                }
            }
            Self::DeferentialGreen { label, variant } => Declared::new(Color::Green, label, *variant, at),
            Self::Call { .. } if before.color.gives_reason() => {
                Declared::new(before.color, &before.label, Variant::Stopped, at)
            }
            Self::Call { variant } => Declared::new(Color::Lightblue, "", *variant, at),
            Self::Variant(variant) if variant.fits(before.color) => {
                Declared { variant: *variant, variant_at: at, ..before }
            }
            Self::Variant(_) => before,
        }
    }
}

/// The last `Set` and what came after it. Most declarations depend on the one before, so they are
/// kept in time order and replayed: a late purple then still beats a deferential green.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declarations(Vec<Latest<Declaration>>);

impl Declarations {
    pub fn add(&mut self, at: Stamp, declaration: Declaration) {
        Latest::insert(&mut self.0, at, declaration, usize::MAX);
        let last_set = self.0.iter().rposition(|entry| matches!(entry.value, Declaration::Set(_)));
        self.0.drain(..last_set.unwrap_or(0));
        if self.0.len() > REORDER_WINDOW {
            let oldest = replay(&self.0[..2]).unwrap_or_default();
            self.0.remove(0);
            self.0[0].value = Declaration::Set(oldest);
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|entry| self.add(entry.at, entry.value.clone()));
    }

    pub(super) fn last_at(&self) -> Option<Stamp> {
        self.0.last().map(|entry| entry.at)
    }

    /// Whether something newer has already replaced whatever was declared at this time.
    pub fn overrule(&self, at: Stamp) -> bool {
        self.0.first().is_some_and(|first| matches!(first.value, Declaration::Set(_)) && first.at >= at)
    }

    pub fn current(&self) -> Option<Declared> {
        replay(&self.0)
    }
}

fn replay(entries: &[Latest<Declaration>]) -> Option<Declared> {
    entries.iter().fold(None, |before, entry| Some(entry.value.applied_to(before, entry.at)))
}
