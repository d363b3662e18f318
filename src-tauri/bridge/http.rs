//! The little of HTTP/1.1 that the broker speaks: one request to a connection, with its length given.

use dotbar_engine::{Error, text};

use crate::asylum::SESSION_HEADER;

pub const HEAD_LIMIT: usize = 8 * 1024;
pub const BODY_LIMIT: usize = 64 * 1024;
const HEADER_COUNT_LIMIT: usize = 32;
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

pub const DECLARE_PATH: &str = "/declare";
pub const SESSIONS_PATH: &str = "/sessions";
pub const LEFT_PATH: &str = "/left";
pub const HEALTH_PATH: &str = "/healthz";
pub const AGENT_HEADER: &str = "X-Dotbar-Agent";
const PANE_HEADER: &str = "X-Dotbar-Pane";
const PORT_HEADER: &str = "X-Dotbar-Port";

pub const WRAP_AGAIN: &str = "start the session again with `status wrap`";

#[derive(Debug, Default, PartialEq)]
pub struct Head {
    pub method: String,
    pub path: String,
    pub token: String,
    pub envelope: Option<String>,
    pub agent: Option<String>,
    pub pane: Option<String>,
    /// A chunked body has no length.
    pub length: Option<usize>,
    pub expects_continue: bool,
    /// Where the body starts.
    pub size: usize,
}

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub code: u16,
    /// Why the request was refused.
    pub line: String,
    /// The port that is served, in the answer to a health check.
    pub port: Option<u16>,
}

impl Reply {
    pub const DONE: Self = Self { code: 204, line: String::new(), port: None };

    pub fn refusal(code: u16, why: &str) -> Self {
        Self { code, line: one_line(why), port: None }
    }

    /// On the wire a refusal is its problem, followed by `; ` and its remedy if it has one.
    pub fn into_error(self) -> Error {
        match self.line.rsplit_once("; ") {
            Some((problem, remedy)) => Error::refused(problem).with_remedy(remedy),
            None => Error::refused(self.line),
        }
    }

    pub fn to_wire(&self) -> String {
        let reason = match self.code {
            204 => "No Content",
            400 => "Bad Request",
            401 => "Unauthorized",
            404 => "Not Found",
            405 => "Method Not Allowed",
            408 => "Request Timeout",
            409 => "Conflict",
            411 => "Length Required",
            413 => "Content Too Large",
            429 => "Too Many Requests",
            431 => "Request Header Fields Too Large",
            503 => "Service Unavailable",
            _ => "Internal Server Error",
        };
        let port = self.port.map(|port| format!("{PORT_HEADER}: {port}\r\n")).unwrap_or_default();
        let rest = match &self.line[..] {
            "" => "\r\n".to_owned(),
            line => format!("Content-Type: {PLAIN_TEXT}\r\nContent-Length: {}\r\n\r\n{line}\n", line.len() + 1),
        };
        format!("HTTP/1.1 {} {reason}\r\nConnection: close\r\n{port}{rest}", self.code)
    }

    pub fn from_wire(bytes: &[u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; HEADER_COUNT_LIMIT];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(size) = response.parse(bytes).ok()? else { return None };
        let port = header(response.headers, PORT_HEADER).ok()?.and_then(|port| port.parse().ok());
        Some(Self { code: response.code?, line: one_line(&String::from_utf8_lossy(&bytes[size..])), port })
    }
}

fn one_line(text: &str) -> String {
    text::shorten(&text::printable(text::first_line(text)), 300)
}

fn header<'a>(headers: &[httparse::Header<'a>], name: &str) -> Result<Option<&'a str>, Reply> {
    let mut named = headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
    match (named.next().map(|header| str::from_utf8(header.value)), named.next()) {
        (None, _) => Ok(None),
        (Some(Ok(value)), None) => Ok(Some(value.trim())),
        _ => Err(Reply::refusal(400, &format!("give the header {name} once, as text"))),
    }
}

impl Head {
    /// Returns `None` while more of the head is to come.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>, Reply> {
        let mut headers = [httparse::EMPTY_HEADER; HEADER_COUNT_LIMIT];
        let mut request = httparse::Request::new(&mut headers);
        let size = match request.parse(&bytes[..bytes.len().min(HEAD_LIMIT)]) {
            Ok(httparse::Status::Complete(size)) => size,
            Ok(httparse::Status::Partial) if bytes.len() < HEAD_LIMIT => return Ok(None),
            Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
                return Err(Reply::refusal(431, "the headers are over the limit of 8 KiB and 32 lines"));
            }
            Err(error) => return Err(Reply::refusal(400, &format!("this is not an HTTP request: {error}"))),
        };
        let header = |name| header(request.headers, name);
        let length = match header("Content-Length")? {
            Some(digits) if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                return Err(Reply::refusal(400, "Content-Length is not a number"));
            }
            digits => digits.map(|digits| digits.parse().unwrap_or(usize::MAX)),
        };
        let is_chunked = header("Transfer-Encoding")?.is_some();
        let credentials = header("Authorization")?.and_then(|value| value.split_once(' '));
        let token = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer")).map(|(_, token)| token);
        Ok(Some(Self {
            method: request.method.unwrap_or_default().to_owned(),
            path: request.path.unwrap_or_default().to_owned(),
            token: token.unwrap_or_default().to_owned(),
            envelope: header(SESSION_HEADER)?.map(str::to_owned),
            agent: header(AGENT_HEADER)?.filter(|name| !name.is_empty()).map(str::to_owned),
            pane: header(PANE_HEADER)?.map(str::to_owned),
            length: length.filter(|_| !is_chunked),
            expects_continue: header("Expect")?.is_some_and(|value| value.eq_ignore_ascii_case("100-continue")),
            size,
        }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_refusal_crosses_the_wire_with_its_remedy() {
        for error in [Error::refused("no tab").with_remedy("start it again"), Error::refused("use GET")] {
            let sent = Reply::refusal(400, &error.to_string()).to_wire();
            assert_eq!(Reply::from_wire(sent.as_bytes()).unwrap().into_error(), error);
        }
    }

    fn request(token: &str, envelope: &str, length: usize) -> String {
        format!(
            "POST /declare HTTP/1.1\r\nauthorization: Bearer {token}\r\nX-ASYLUM-SESSION: {envelope}\r\nContent-Length: {length}\r\n\r\n"
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), cases: 512, failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_request_reads_the_same_however_it_is_split(
            token in "[0-9a-f]{1,64}", envelope in "[A-Za-z0-9_-]{1,200}", body: Vec<u8>, cut: prop::sample::Index,
        ) {
            let head = request(&token, &envelope, body.len());
            prop_assert_eq!(Head::parse(&head.as_bytes()[..cut.index(head.len())]), Ok(None));
            let read = Head::parse(&[head.as_bytes(), &body].concat()).unwrap().unwrap();
            prop_assert_eq!(
                (read.token, read.envelope, read.length, read.size),
                (token, Some(envelope), Some(body.len()), head.len())
            );
        }

        #[test]
        fn a_mangled_request_is_read_within_the_limit_or_refused_in_one_line(
            edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>(), prop_oneof![0..3usize, Just(9000)]), 1..4),
        ) {
            let mut bytes = request("token", "envelope", 12).into_bytes();
            for (place, byte, count) in edits {
                let place = place.index(bytes.len());
                bytes.splice(place..=place, vec![byte; count]);
            }
            match Head::parse(&bytes) {
                Ok(Some(head)) => prop_assert!(head.size <= bytes.len().min(HEAD_LIMIT)),
                Ok(None) => prop_assert!(bytes.len() < HEAD_LIMIT),
                Err(reply) => {
                    prop_assert!([400, 431].contains(&reply.code) && !reply.line.is_empty());
                    prop_assert_eq!(Reply::from_wire(reply.to_wire().as_bytes()), Some(reply));
                }
            }
        }
    }
}
