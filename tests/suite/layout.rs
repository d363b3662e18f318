//! The shape of the source: layers that point one way, and agents and terminals that keep to their folders.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn matches(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Each file under `folder` that is part of the product, by its path from there, without its tests.
fn sources(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut all: BTreeMap<_, _> = files_under(folder)
        .into_iter()
        .filter_map(|path| Some((path.clone(), fs::read_to_string(path).ok()?)))
        .collect();
    let test_modules: Vec<_> = all
        .iter()
        .flat_map(|(path, text)| {
            let own_folder = if ["mod.rs", "lib.rs", "main.rs"].iter().any(|name| path.ends_with(name)) {
                path.with_file_name("")
            } else {
                path.with_extension("")
            };
            let names = matches(r"#\[cfg\(test\)\]\s*mod (\w+);", text);
            names.into_iter().map(move |name| own_folder.join(name).with_extension("rs"))
        })
        .collect();
    all.retain(|path, _| !test_modules.contains(path) && !path.to_str().unwrap().ends_with("tests.rs"));
    let inline_tests = Regex::new(r"(?ms)^#\[cfg\(test\)\]\s*(pub(\(\w+\))? )?mod \w+ \{.*?^\}").unwrap();
    let without_tests = |(path, text): (PathBuf, String)| {
        (path.strip_prefix(folder).unwrap().to_owned(), inline_tests.replace_all(&text, "").into_owned())
    };
    all.into_iter().map(without_tests).collect()
}

/// The first name of each path that follows `prefix`, whether alone or in braces.
fn names_after(prefix: &str, code: &str) -> Vec<String> {
    let inner_braces = Regex::new(r"::\{[^{}]*\}").unwrap();
    let start = Regex::new(&format!(r"(?:^|[^:\w]){prefix}")).unwrap();
    let first_names = |rest: &str| match rest.strip_prefix('{') {
        Some(list) => {
            let flat = inner_braces.replace_all(list.split(';').next().unwrap(), "");
            matches(r"(?:^|,)\s*(\w+)", &flat)
        }
        None => matches(r"^(\w+)", rest),
    };
    start.find_iter(code).flat_map(|found| first_names(&code[found.end()..])).collect()
}

/// For each top module of a crate, the others that it uses.
fn uses(sources: &BTreeMap<PathBuf, String>) -> BTreeMap<String, BTreeSet<String>> {
    let comments = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let (mut code_by_file, mut home_of) = (Vec::new(), BTreeMap::new());
    for (path, text) in sources.iter().filter(|(path, _)| path.extension().is_some_and(|end| end == "rs")) {
        let module = path.with_extension("").iter().next().unwrap().to_str().unwrap().to_owned();
        if ["lib", "main", "build"].contains(&module.as_str()) {
            // The root joins the layers, and what it exports stands for the module that it came from.
            for source in matches(r"(?m)^(?:pub )?use (\w+)::", text) {
                home_of.extend(
                    names_after(&format!("use {source}::"), text).into_iter().map(|name| (name, source.clone())),
                );
            }
            continue;
        }
        home_of.insert(module.clone(), module.clone());
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        code_by_file.push((module, depth, comments.replace_all(text, "").into_owned()));
    }
    let mut uses: BTreeMap<_, BTreeSet<_>> =
        code_by_file.iter().map(|(module, ..)| (module.clone(), [].into())).collect();
    let modules: BTreeSet<_> = uses.keys().cloned().collect();
    for (module, depth, code) in &code_by_file {
        let names = [names_after("crate::", code), names_after(&"super::".repeat(*depth), code)].concat();
        let used = names.iter().filter_map(|name| home_of.get(name)).filter(|used| modules.contains(*used));
        uses.get_mut(module).unwrap().extend(used.filter(|used| *used != module).cloned());

        // A lower module could call a method that a higher one adds to its type, with no import to show for it.
        let own: String = code_by_file.iter().filter(|(other, ..)| other == module).map(|(.., code)| &**code).collect();
        for name in matches(r"(?m)^impl(?:<[^>]*>)? (?:dyn )?(?:\w+::)*(\w+)(?:<[^>]*>)? \{", code) {
            let is_own = Regex::new(&format!(r"(struct |enum |trait |!\(\s*){name}\b")).unwrap().is_match(&own);
            assert!(is_own, "{module} adds methods to {name}, which is another module's");
        }
    }
    uses
}

/// The names in the first column of the table under the crate's heading in `docs/architecture.md`.
fn documented_layers(name: &str) -> Vec<String> {
    let manual = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let section = manual.split("\n#").find(|section| section.starts_with(&format!("## `{name}`"))).unwrap_or_default();
    matches(r"(?m)^\|([^|]*)", section).iter().flat_map(|cell| matches(r"`(\w+)`", cell)).collect()
}

#[test]
fn each_module_uses_only_those_that_the_manual_lists_before_it() {
    for folder in fs::read_dir(root().join("src-tauri")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let (uses, layers) = (uses(&sources(&folder)), documented_layers(name));
        assert_eq!(layers.iter().collect::<BTreeSet<_>>(), uses.keys().collect(), "the modules of {name}: {uses:#?}");
        assert_eq!(layers.len(), uses.len(), "a module of {name} is listed twice");
        for (index, module) in layers.iter().enumerate() {
            let above: Vec<_> = uses[module].iter().filter(|used| !layers[..index].contains(used)).collect();
            assert!(above.is_empty(), "in {name}, {module} uses {above:?}, which stand above it");
        }
    }
}

#[test]
fn every_way_of_using_a_module_is_seen() {
    let crate_of = |user: &str| {
        let files = [("lib.rs", "pub use b::{Shared, Other};"), ("a/inner.rs", user), ("b.rs", ""), ("c/mod.rs", "")];
        uses(&files.into_iter().map(|(path, text)| (path.into(), text.to_owned())).collect())
    };
    for user in
        ["use crate::b::X;", "use crate::{c::{X, Y}, b};", "crate::b::x()", "use crate::Other;", "super::super::b::x()"]
    {
        assert!(crate_of(user)["a"].contains("b"), "{user}");
    }
    assert!(crate_of("// crate::b\nuse super::b;")["a"].is_empty());
}

/// The lines of the product's source in which one of `words` stands, also as part of an identifier.
fn mentions(words: &[String], is_allowed: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let word = Regex::new("[A-Z]?[a-z]+|[A-Z]+").unwrap();
    let mut found = Vec::new();
    for folder in ["src-tauri", "ui"] {
        for (path, text) in sources(&root().join(folder)) {
            let path = path.to_str().unwrap();
            let names_one = |line: &&str| {
                let line = line.replace("FRAC_PI", "");
                let parts: Vec<_> = word.find_iter(&line).collect();
                // A name may have a capital inside, as OpenCode and WezTerm do.
                let mut runs = parts.windows(1).chain(parts.windows(2));
                runs.any(|run| words.contains(&line[run[0].start()..run[run.len() - 1].end()].to_lowercase()))
            };
            let lines = text.lines().filter(names_one).filter(|line| !is_allowed(path, line.trim()));
            found.extend(lines.map(|line| format!("{path}: {}", line.trim())));
        }
    }
    found
}

/// These files speak the formats of terminal_status.py, TermDeck, agentbelt and Asylum.
fn is_outside_format(path: &str) -> bool {
    ["terminal_status/", "terminal-status.toml", "termdeck.rs", "agentbelt", "asylum.rs", "shim.sh"]
        .iter()
        .any(|name| path.contains(name))
}

/// An example in a verb's help has to pick some agent or terminal, and needs no edit when one is added.
fn is_example(path: &str, line: &str) -> bool {
    path.starts_with("cli/") && line.starts_with("status ")
}

#[test]
fn only_the_agents_folders_name_an_agent() {
    let names: Vec<_> = dotbar_engine::agents::ALL.iter().map(|agent| agent.name().to_owned()).collect();
    let found = mentions(&names, |path, line| {
        let is_in_a_folder = names.iter().any(|name| path.starts_with(&format!("engine/agents/{name}/")));
        is_in_a_folder || is_outside_format(path) || is_example(path, line)
    });
    let listed: Vec<_> = found.iter().map(|line| line.split("::").next().unwrap().to_owned()).collect();
    let one_line_each: Vec<_> = names.iter().map(|name| format!("engine/agents/mod.rs: {name}")).collect();
    assert_eq!(listed, one_line_each, "{found:#?}");
}

#[test]
fn only_the_terminals_modules_name_a_terminal() {
    let list = fs::read_to_string(root().join("src-tauri/engine/terminals/mod.rs")).unwrap();
    let modules = matches(r"(\w+),", &matches(r"(?s)\nkinds! \{(.*?)\}", &list)[0]);
    // These modules are called by words that have other meanings too.
    let names: Vec<_> =
        modules.iter().filter(|name| !["apple", "editor", "screen", "x11"].contains(&name.as_str())).cloned().collect();
    let found = mentions(&names, |path, line| {
        let is_in_a_module = modules.iter().any(|name| path.starts_with(&format!("engine/terminals/{name}")));
        // Users type these: two settings, a format of `status line`, and a command whose arguments are commands.
        let is_users_word =
            line.contains("ask_iterm") || path == "cli/verbs/line.rs" || path == "engine/secrets/commands.rs";
        // A comment may give a terminal's habit as the reason for a general rule.
        is_in_a_module || is_outside_format(path) || is_example(path, line) || is_users_word || line.starts_with("//")
    });
    let one_line_each: Vec<_> = names.iter().map(|name| format!("engine/terminals/mod.rs: {name},")).collect();
    assert_eq!(found, one_line_each, "{found:#?}");
}
