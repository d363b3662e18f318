//! The answer to one HTTP request: a file of the page, a command's result, or a refusal.

use std::sync::Arc;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use hyper::{Method, Request, Response, StatusCode};
use include_dir::{Dir, include_dir};
use serde_json::Value;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::address::Address;
use super::allowed;
use crate::state::Shared;

static UI: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../ui");
const POLICY: &str =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'";
/// A browser lets another site send this header only after asking us, and we never agree.
const OWN_HEADER: &str = "x-dotbar";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
const BODY_LIMIT: usize = 64 * 1024;

/// One run of the server.
pub struct Site {
    address: Address,
    /// An open page goes on asking after we have ended, when another user may take the port. So it sends a key that is
    /// made from the token and this salt, and is of no use in the next run.
    salt: String,
    key: String,
    shared: Arc<Shared>,
}

impl Site {
    pub fn new(address: Address, shared: Arc<Shared>) -> anyhow::Result<Self> {
        let salt = hex::encode(dotbar_engine::random::bytes::<16>()?);
        Ok(Self { key: hex::encode(Sha256::digest(format!("{}{salt}", address.token))), address, salt, shared })
    }
}

/// A body with its type.
type Content = (&'static str, Bytes);
type Refusal = (StatusCode, String);

fn refuse<T>(status: StatusCode, why: &str) -> Result<T, Refusal> {
    Err((status, why.to_owned()))
}

/// The page is the panel's markup, with a frame and styles of its own in place of those that have Settings.
fn file(path: &str) -> Option<Content> {
    if path.is_empty() {
        let panel = UI.get_file("panel.html")?.contents_utf8()?;
        let page = panel.replace("panel.js", "toolbelt.js").replace("settings.css", "toolbelt.css");
        return Some(("text/html; charset=utf-8", page.replace("Dotbar Panel", "Dotbar Toolbelt").into()));
    }
    let kind = match path.rsplit_once('.')?.1 {
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        _ => return None,
    };
    Some((kind, UI.get_file(path)?.contents().into()))
}

async fn run(shared: Arc<Shared>, name: &str, body: Incoming) -> Result<Content, Refusal> {
    let Some(command) = allowed::command(name) else {
        return refuse(StatusCode::FORBIDDEN, "the Toolbelt cannot do that; use Dotbar's own windows");
    };
    let body = Limited::new(body, BODY_LIMIT).collect().await;
    let Some(given) = body.ok().and_then(|body| serde_json::from_slice::<Value>(&body.to_bytes()).ok()) else {
        return refuse(StatusCode::BAD_REQUEST, "the arguments must be JSON, of at most 64 KiB");
    };
    let work = move || command(&shared, &given).map_err(|error| shared.board.with_names(&format!("{error:#}")));
    let outcome = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.to_string()));
    outcome.map(|json| ("application/json", json.into())).map_err(|why| (StatusCode::UNPROCESSABLE_ENTITY, why))
}

async fn content(site: &Site, request: Request<Incoming>) -> Result<Content, Refusal> {
    let (Site { address, salt, key, shared }, (head, body)) = (site, request.into_parts());
    // A site that has pointed its own name at loopback sends that name.
    if !head.headers.get_all("host").iter().eq([address.socket().to_string()].iter()) {
        return refuse(StatusCode::FORBIDDEN, "that is not this server's name");
    }
    if head.uri.path() == "/salt" {
        return Ok((PLAIN_TEXT, salt.clone().into()));
    }
    let mut parts = head.uri.path().splitn(3, '/').skip(1);
    let (token, path) = (parts.next().unwrap_or_default(), parts.next());
    let is = |secret: &str| token.as_bytes().ct_eq(secret.as_bytes());
    let Some(path) = path.filter(|_| (is(&address.token) | is(key)).into()) else {
        return refuse(StatusCode::FORBIDDEN, "the address is not right; `status toolbelt --print` prints it");
    };
    let is_ours = head.headers.contains_key(OWN_HEADER)
        && head.headers.get_all("origin").iter().all(|origin| *origin == address.origin());
    match (head.method, path.strip_prefix("request/")) {
        (Method::GET, None) => file(path).map_or_else(|| refuse(StatusCode::NOT_FOUND, "there is no such file"), Ok),
        (Method::POST, Some(name)) if is_ours => run(shared.clone(), name, body).await,
        (Method::POST, Some(_)) => refuse(StatusCode::FORBIDDEN, "only the Toolbelt's own page may ask"),
        _ => refuse(StatusCode::METHOD_NOT_ALLOWED, "a file takes GET, and a request takes POST"),
    }
}

pub async fn answer(site: &Site, request: Request<Incoming>) -> hyper::http::Result<Response<Full<Bytes>>> {
    let (status, (kind, body)) = match content(site, request).await {
        Ok(content) => (StatusCode::OK, content),
        Err((status, why)) => (status, (PLAIN_TEXT, why.into())),
    };
    Response::builder()
        .status(status)
        .header(CONTENT_TYPE, kind)
        .header(CONTENT_SECURITY_POLICY, POLICY)
        .header(CACHE_CONTROL, "no-store")
        .header(REFERRER_POLICY, "same-origin")
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .body(Full::new(body))
}
