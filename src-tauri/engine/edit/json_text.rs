//! Inserts into and removes from JSON text, leaving every other byte alone.
//!
//! `remove` is the exact inverse of `insert`. jsonc-parser's own editor reflows a container that it
//! adds to, after which the user's bytes cannot be had back, so only its parser is used.

use std::ops::Range;

use jsonc_parser::ast::{ObjectProp, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
use serde_json::Value;

use super::{Fault, line_at};

/// A parsed text, which must have no BOM.
pub struct JsonText<'a> {
    text: &'a str,
    root: Option<Node<'a>>,
    commas: Vec<usize>,
    comments: Vec<Range<usize>>,
}

fn span(ranged: &impl Ranged) -> Range<usize> {
    ranged.start()..ranged.end()
}

/// Each member or element, with the span of the whole entry.
fn entries<'n, 'a>(container: &'n Node<'a>) -> Vec<(String, Range<usize>, &'n Node<'a>)> {
    let member = |member: &'n ObjectProp<'a>| (member.name.clone().into_string(), span(member), &member.value);
    let element = |(index, element): (usize, &'n Node<'a>)| (index.to_string(), span(element), element);
    match container {
        Node::Object(object) => object.properties.iter().map(member).collect(),
        Node::Array(array) => array.elements.iter().enumerate().map(element).collect(),
        _ => Vec::new(),
    }
}

impl<'a> JsonText<'a> {
    /// Takes comments and trailing commas, and nothing else that is not JSON.
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed = jsonc_parser::parse_to_ast(text, &collect, &options)
            .map_err(|error| format!("line {}: {}", error.line_display(), error.kind()))?;
        let tokens = parsed.tokens.unwrap_or_default();
        let commas = tokens.iter().filter(|token| token.token == Token::Comma).map(|token| token.range.start).collect();
        let is_comment = |token: &Token| matches!(token, Token::CommentLine(_) | Token::CommentBlock(_));
        let comments = tokens.iter().filter(|token| is_comment(&token.token)).map(span).collect();
        Ok(Self { text, root: parsed.value, commas, comments })
    }

    /// Of two members with one name the last counts, as it does for the agents.
    fn node(&self, path: &[String]) -> Option<&Node<'a>> {
        path.iter().try_fold(self.root.as_ref()?, |node, step| {
            Some(entries(node).into_iter().rfind(|(key, ..)| key == step)?.2)
        })
    }

    pub fn value(&self, path: &[String]) -> Option<Value> {
        self.node(path).cloned().map(Value::from)
    }

    pub fn source(&self, path: &[String]) -> Option<&'a str> {
        Some(&self.text[span(self.node(path)?)])
    }

    pub fn line_of(&self, path: &[String]) -> usize {
        line_at(self.text, self.node(path).map_or(0, Ranged::start))
    }

    pub fn newline(&self) -> &'static str {
        match self.text.find(['\r', '\n']).map(|at| &self.text[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        }
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        let line = &self.text[self.text[..offset].rfind(['\r', '\n']).map_or(0, |at| at + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The offset past the bracket and the blanks after it. On a new line, those would change the indent of what follows.
    fn inside(&self, container: &Node) -> usize {
        self.text.len() - self.text[container.start() + 1..].trim_start_matches([' ', '\t']).len()
    }

    fn comma_in(&self, gap: Range<usize>) -> Option<usize> {
        self.commas.iter().copied().find(|comma| gap.contains(comma))
    }

    /// The offset past the comments that follow `offset` on its line, which belong to what stands before them.
    fn past_comments(&self, offset: usize) -> usize {
        let mut end = offset;
        for comment in self.comments.iter().skip_while(|comment| comment.start < offset) {
            if !self.text[end..comment.start].trim_matches([' ', '\t']).is_empty() {
                break;
            }
            end = comment.end;
        }
        self.text[..end].trim_end_matches('\r').len()
    }

    /// `changes` are in order and do not overlap.
    fn splice(&self, changes: &[(Range<usize>, &str)]) -> String {
        let mut text = self.text.to_owned();
        changes.iter().rev().for_each(|(range, with)| text.replace_range(range.clone(), with));
        text
    }

    pub fn replace(&self, path: &[String], source: &str) -> Option<String> {
        Some(self.splice(&[(span(self.node(path)?), source)]))
    }

    /// Adds `entry`, which is one line, at the end of the container at `path`.
    pub fn insert(&self, path: &[String], entry: &str) -> Option<String> {
        let container = self.node(path)?;
        let (newline, outer) = (self.newline(), self.indent_at(container.start()));
        let siblings = entries(container);
        let Some((_, last, _)) = siblings.last() else {
            let first_member = entries(self.root.as_ref()?).first().map(|(_, member, _)| self.indent_at(member.start));
            let step = first_member.filter(|indent| !indent.is_empty()).unwrap_or("  ");
            let inside = self.inside(container);
            return Some(self.splice(&[(inside..inside, &format!("{newline}{outer}{step}{entry}{newline}{outer}"))]));
        };
        // The entry copies the style of the last one: its own line or not, and a trailing comma or not.
        let trailing_comma = self.comma_in(last.end..container.end());
        let after = trailing_comma.map_or(last.end, |comma| comma + 1);
        let on_own_line =
            self.text[container.start()..last.start].trim_end_matches([' ', '\t']).ends_with(['\r', '\n']);
        let (place, gap) = if on_own_line {
            (self.past_comments(after), format!("{newline}{}", self.indent_at(last.start)))
        } else {
            (after, " ".to_owned())
        };
        let (comma_before, comma_after) = if trailing_comma.is_some() { ("", ",") } else { (",", "") };
        Some(self.splice(&[(last.end..last.end, comma_before), (place..place, &format!("{gap}{entry}{comma_after}"))]))
    }

    /// Cuts the entry with the blanks before it, and one comma: the one after it, or else the one before.
    pub fn remove(&self, path: &[String]) -> Option<String> {
        let (key, above) = path.split_last()?;
        let container = self.node(above)?;
        let siblings = entries(container);
        let index = siblings.iter().rposition(|(name, ..)| name == key)?;
        let entry = siblings[index].1.clone();
        let previous_end = index.checked_sub(1).map_or(container.start(), |previous| siblings[previous].1.end);
        let next_start = siblings.get(index + 1).map_or(container.end(), |(_, next, _)| next.start);
        let comma_after = self.comma_in(entry.end..next_start);
        let mut cut = self.text[..entry.start].trim_end().len()..entry.end;

        let closing = format!("{}{}", self.newline(), self.indent_at(container.start()));
        // Into an empty container, `insert` also put a line break before the closing bracket.
        if siblings.len() == 1 && cut.start == container.start() + 1 && self.text[cut.end..].starts_with(&closing) {
            cut = self.inside(container)..cut.end + closing.len();
        }
        // Joining the rest of this line to a `//` comment would comment it out.
        let is_after_line_comment = self.comments.iter().any(|comment| {
            self.text[comment.clone()].starts_with("//") && (comment.start..=comment.end).contains(&cut.start)
        });
        let rest = self.text[cut.end..].trim_start_matches([',', ' ', '\t']);
        if is_after_line_comment {
            let comment_end = self.text[cut.start..].find(['\r', '\n']).map_or(cut.start, |length| cut.start + length);
            cut.start = if rest.starts_with(['\r', '\n']) { comment_end } else { entry.start };
        }
        let mut cuts = vec![(cut, "")];
        cuts.extend(comma_after.or(self.comma_in(previous_end..entry.start)).map(|comma| (comma..comma + 1, "")));
        cuts.sort_by_key(|(range, _)| range.start);
        Some(self.splice(&cuts))
    }
}
