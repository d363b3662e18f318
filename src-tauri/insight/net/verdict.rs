//! What an answer to a request with no key says about the route.

use super::ProbeState::{self, Auth, Blocked, Down, Error, Ok};
use super::curl::Reply;

/// The APIs' 403s have these words, here in lower case, for a region that is not served.
/// They come from users' public bug reports; no real API was asked.
const REGION_WORDS: [&str; 3] = ["request not allowed", "unsupported_country", "region, or territory not supported"];

const SOCKS_REFUSALS: [&str; 2] = ["user was rejected", "no authentication method"];

pub fn judge(reply: &Reply) -> (ProbeState, String) {
    let refused_login = || (Auth, "the proxy refused the user or the password".to_owned());
    let is_socks_refusal = SOCKS_REFUSALS.iter().any(|words| reply.complaints.contains(words));
    match (reply.proxy_status, reply.failure()) {
        // Tinyproxy answers a wrong password with 401.
        (401 | 407, _) => refused_login(),
        (code @ 500.., _) => (Error, format!("the proxy cannot reach the API ({code})")),
        (code @ 300.., _) => (Error, format!("the proxy does not allow this connection ({code})")),
        (_, Some(_)) if is_socks_refusal => refused_login(),
        (_, Some(failure)) => {
            let is_silence = reply.status == 0 && matches!(reply.exit_code, 5..=7 | 28 | 35 | 52 | 55 | 56);
            (if is_silence { Down } else { Error }, failure)
        }
        (_, None) => match reply.status {
            200..=299 | 401 => (Ok, String::new()),
            403 => forbidden(reply),
            407 => refused_login(),
            451 => (Blocked, "refused for legal reasons (451)".to_owned()),
            code @ 300..=399 => (Error, format!("redirected ({code}), perhaps to a sign-in page")),
            404 => (Error, "not found (404); check the URL in [network.apis]".to_owned()),
            429 => (Error, "too many requests from this address (429)".to_owned()),
            code => (Error, format!("the API answered {code}")),
        },
    }
}

fn forbidden(reply: &Reply) -> (ProbeState, String) {
    let body = reply.body.to_lowercase();
    let is_challenge = reply.headers("cf-mitigated").any(|why| why == "challenge") || body.contains("just a moment");
    let (state, why) = if is_challenge {
        (Error, "Cloudflare asks for a browser check")
    } else if REGION_WORDS.iter().any(|words| body.contains(words)) {
        (Blocked, "the API does not serve this region")
    } else if body.contains("unable to load site") {
        (Blocked, "the site blocks this address, as it does many VPNs and data centres")
    } else if body.contains("cloudflare") && body.contains("blocked") {
        (Blocked, "Cloudflare blocks this region or address")
    } else {
        (Error, "forbidden, with no sign of a region block")
    };
    (state, format!("{why} (403)"))
}
