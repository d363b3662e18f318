//! Generates `ui/types.d.ts` from the commands and the events, and fails while that file is stale.

use std::any::TypeId;
use std::collections::BTreeMap;

use regex_lite::Regex;
use ts_rs::{Config, TS, TypeVisitor};

use super::COMMANDS;
use crate::events::PageEvent;

/// The declaration of every type that has been named, and of the types in those, by name.
#[derive(Default)]
pub struct Types(BTreeMap<String, (TypeId, String)>);

/// JSON has only one kind of number.
fn config() -> Config {
    Config::new().with_large_int("number")
}

impl Types {
    pub fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&config())
    }
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // Only a type that derives `TS` has a path, and needs a declaration.
        if T::output_path().is_some() {
            let name = T::ident(&config());
            match self.0.insert(name.clone(), (TypeId::of::<T>(), T::decl(&config()))) {
                Some((earlier, _)) => assert!(earlier == TypeId::of::<T>(), "two types are called {name}"),
                None => T::visit_dependencies(self),
            }
        }
    }
}

pub fn signature(arguments: &[String], result: &str) -> String {
    let given = if arguments.is_empty() { String::new() } else { format!("given: {{ {} }}", arguments.join(", ")) };
    format!("({given}): {result}")
}

fn generate() -> String {
    let mut types = Types::default();
    types.visit::<PageEvent>();
    let mut text = "// `make types` generates this from src-tauri/app/.\n\nexport interface Commands {\n".to_owned();
    for command in COMMANDS {
        text += &format!("  {}{}; // {:?}\n", command.name, (command.signature)(&mut types), command.windows);
    }
    text += "}\n\n";
    text.extend(types.0.values().map(|(_, declaration)| format!("export {declaration}\n")));
    // ts-rs spreads each field's comment over lines of its own. An editor shows it just as well from one.
    let comment = Regex::new(r"\s*\n/\*\*\n \* (.*)\n \*/\n").unwrap();
    comment.replace_all(&text, "\n  /** $1 */ ").lines().map(|line| line.trim_end().to_owned() + "\n").collect()
}

#[test]
fn the_pages_types_are_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/types.d.ts");
    if std::env::var("UPDATE_TYPES").is_ok_and(|value| value == "1") {
        std::fs::write(path, generate()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generate(), "ui/types.d.ts is stale; run `make types`");
}
