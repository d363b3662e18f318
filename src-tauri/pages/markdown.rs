//! An agent's Markdown as a flat list of pieces, from which a page builds elements. No HTML is ever made, so none can
//! get through, and no piece names anything to load.

use std::ops::Range;

use dotbar_engine::text;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TextMergeWithOffset};
use serde::Serialize;
use url::Url;

/// Text that is nested deeper, or in a wider table, would have no room left. It is shown as it was written.
const DEEPEST: usize = 16;
const MOST_COLUMNS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    Open(Part),
    /// It opens a link to this http or https address.
    Link(String),
    Text(String),
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Paragraph,
    Heading,
    Subheading,
    Quote,
    Block,
    Language,
    List,
    Item,
    Marker,
    Table,
    Row,
    Cell,
    Rule,
    Code,
    Strong,
    Emphasis,
    Struck,
    Plain,
    /// Where a link leads.
    Target,
}

/// The address as a browser will read it, if it is one of the web's.
pub fn web_address(given: &str) -> Option<Url> {
    Url::parse(given).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn answer(source: &str) -> Vec<Piece> {
    Writer::render(source, false).unwrap_or_else(|| as_written(source))
}

/// A request is approved as it is written. So if rendering would drop or change more than marks, as it does with a
/// link's title, a definition or an entity, the source itself is shown.
pub fn request(source: &str) -> Vec<Piece> {
    let is_word = |letter: &char| !letter.is_whitespace() && !"#*`>-+|:[]()<!=".contains(*letter);
    let says_it_all = |pieces: &Vec<Piece>| text_of(pieces).chars().filter(is_word).eq(source.chars().filter(is_word));
    Writer::render(source, true).filter(says_it_all).unwrap_or_else(|| as_written(source))
}

fn as_written(source: &str) -> Vec<Piece> {
    vec![Piece::Open(Part::Block), Piece::Text(source.to_owned()), Piece::Close]
}

fn text_of(pieces: &[Piece]) -> String {
    pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text.as_str()) } else { None }).collect()
}

/// What follows the content of an open tag.
enum Ending {
    Nothing,
    /// These marks were kept.
    Marks(String),
    /// The link's own pieces begin at this index.
    Target(String, usize),
}

struct Writer<'a> {
    source: &'a str,
    is_request: bool,
    pieces: Vec<Piece>,
    open: Vec<Ending>,
    in_block: bool,
}

impl<'a> Writer<'a> {
    fn render(source: &'a str, is_request: bool) -> Option<Vec<Piece>> {
        let mut writer = Self { source, is_request, pieces: Vec::new(), open: Vec::new(), in_block: false };
        let parser = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
        if is_request && parser.reference_definitions().iter().next().is_some() {
            return None;
        }
        for (event, range) in TextMergeWithOffset::new(parser.into_offset_iter()) {
            match event {
                Event::Start(_) if writer.open.len() == DEEPEST => return None,
                Event::Start(Tag::Table(columns)) if columns.len() > MOST_COLUMNS => return None,
                Event::Start(tag) => writer.start(tag, range),
                Event::End(_) => writer.end(),
                Event::Text(text) => writer.prose(&text),
                Event::Code(code) => writer.part(Part::Code, &code),
                Event::Html(html) | Event::InlineHtml(html) => writer.text(&html),
                Event::Rule => writer.part(Part::Rule, ""),
                // Agents write for terminals, where each line is a line.
                Event::SoftBreak | Event::HardBreak => writer.text("\n"),
                _ => writer.text(&source[range]),
            }
        }
        Some(writer.pieces)
    }

    /// An entity can stand for a character that reorders text.
    fn text(&mut self, text: &str) {
        let safe = text::printable_lines(text);
        self.pieces.extend((!safe.is_empty()).then_some(Piece::Text(safe)));
    }

    fn part(&mut self, part: Part, text: &str) {
        self.pieces.push(Piece::Open(part));
        self.text(text);
        self.pieces.push(Piece::Close);
    }

    /// A bare address becomes a link, since that is how agents give a pull request's.
    fn prose(&mut self, mut text: &str) {
        let may_link = !self.in_block && !self.open.iter().any(|ending| matches!(ending, Ending::Target(..)));
        let words = text.split_whitespace().filter(|_| may_link);
        for word in words.map(|word| word.trim_matches(|letter| "()\"'.,;:!?".contains(letter))) {
            let Some(url) = web_address(word).filter(|_| word.contains("://")) else { continue };
            let Some((before, after)) = text.split_once(word) else { continue };
            self.text(before);
            self.pieces.push(Piece::Link(url.into()));
            let first = self.pieces.len();
            self.text(word);
            self.close(Ending::Target(word.to_owned(), first));
            text = after;
        }
        self.text(text);
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        let written = &self.source[range.clone()];
        let part = match &tag {
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                let link = web_address(dest_url).map(|url| Piece::Link(url.into()));
                self.pieces.push(link.unwrap_or(Piece::Open(Part::Plain)));
                return self.open.push(Ending::Target(dest_url.to_string(), self.pieces.len()));
            }
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough if self.keeps_marks(&tag, &range) => {
                let marks = &written[..if tag == Tag::Strong || written.starts_with("~~") { 2 } else { 1 }];
                self.pieces.push(Piece::Open(Part::Plain));
                self.text(marks);
                return self.open.push(Ending::Marks(marks.to_owned()));
            }
            Tag::Paragraph => Part::Paragraph,
            Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => Part::Heading,
            Tag::Heading { .. } => Part::Subheading,
            Tag::BlockQuote(_) => Part::Quote,
            Tag::CodeBlock(_) | Tag::HtmlBlock => Part::Block,
            Tag::List(_) => Part::List,
            Tag::Item => Part::Item,
            Tag::Table(_) => Part::Table,
            Tag::TableHead | Tag::TableRow => Part::Row,
            Tag::TableCell => Part::Cell,
            Tag::Strong => Part::Strong,
            Tag::Emphasis => Part::Emphasis,
            Tag::Strikethrough => Part::Struck,
            _ => Part::Plain,
        };
        self.pieces.push(Piece::Open(part));
        self.open.push(Ending::Nothing);
        self.in_block = part == Part::Block;
        match tag {
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) if !info.is_empty() => self.part(Part::Language, &info),
            // An item keeps the number that it was given, by which the text may refer to it.
            Tag::Item => {
                let marker = written.split_whitespace().next().filter(|marker| marker.starts_with(char::is_numeric));
                self.part(Part::Marker, marker.unwrap_or_default());
            }
            _ => {}
        }
    }

    /// In `build/*/tmp/*` and `__init__.py` the marks are a part of the name. A request loses only those of a bold phrase.
    fn keeps_marks(&self, tag: &Tag, range: &Range<usize>) -> bool {
        let (before, written) = (self.source[..range.start].chars().next_back(), &self.source[range.clone()]);
        let inside = written.trim_start_matches(['*', '_', '~']);
        let is_phrase = before.is_none_or(|letter| !letter.is_ascii_alphanumeric() && letter != '/')
            && !inside.starts_with(['/', '.'])
            && !written.starts_with("__");
        !is_phrase || (self.is_request && *tag != Tag::Strong)
    }

    fn end(&mut self) {
        self.in_block = false;
        let ending = self.open.pop().unwrap_or(Ending::Nothing);
        self.close(ending);
    }

    fn close(&mut self, ending: Ending) {
        if let Ending::Marks(marks) = &ending {
            self.text(marks);
        }
        self.pieces.push(Piece::Close);
        let Ending::Target(given, first) = ending else { return };
        let (label, url) = (text_of(&self.pieces[first..]), web_address(&given));
        let host = url.as_ref().and_then(Url::host_str);
        // A label says where it leads only if it starts with the very host that a browser would go to.
        let after_scheme = label.split_once("://").filter(|_| label == given).map(|(_, rest)| rest);
        let names_host = after_scheme.is_some_and(|rest| rest.split(['/', ':', '?', '#']).next() == host);
        let is_plain = url.as_ref().is_none_or(|url| url.username().is_empty() && url.password().is_none());
        match host {
            Some(_) if names_host && is_plain => {}
            Some(host) if !self.is_request || label == given => self.part(Part::Target, &format!(" ({host})")),
            _ if label != given => self.part(Part::Target, &format!(" ({given})")),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests;
