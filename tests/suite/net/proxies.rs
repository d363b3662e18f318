use std::net::TcpListener;
use std::sync::Barrier;

use dotbar_rig::servers::Port;
use dotbar_rig::{Job, Sandbox, find_program};
use serde_json::Value;

use super::mock::{Mock, behind_tls};
use super::{column, config, configure, net, proxy};

/// Each route as its name and states.
fn states(found: &Value) -> Vec<String> {
    let line =
        |route: &Value| format!("{} {}", route["name"].as_str().unwrap(), column(&route["probes"], "state").join(" "));
    found["proxies"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn real_proxies_are_told_apart_and_their_passwords_stay_out_of_sight() {
    let sandbox = Sandbox::default();
    let (api, closed) = (Mock::saying("401 Unauthorized", "{}"), Port::claim());
    let blocked = Mock::saying("403 Forbidden", r#"{"error":{"type":"forbidden","message":"Request not allowed"}}"#);
    let raw = r#"hunter2 @:/#"\%é"#;
    let (http, socks) = (sandbox.tinyproxy("BasicAuth me hunter2"), sandbox.microsocks("me", raw));
    let (strict, web_only) = (sandbox.tinyproxy("Deny 127.0.0.1"), sandbox.tinyproxy("ConnectPort 443"));
    let (_api_relay, tls_api) = behind_tls(&sandbox, &api.place);
    let (_proxy_relay, https) = behind_tls(&sandbox, &format!("127.0.0.1:{}", http.port));
    let encoded = "socks5h://me:hunter2%20%40%3A%2F%23%22%5C%25%C3%A9@";
    let routes = [
        ("http", "http://me:hunter2@", http.port, "ok blocked ok"),
        ("https", "https://me:hunter2@", https.number, "ok blocked ok"),
        ("raw", &format!("socks5://me:{raw}@"), socks.port, "ok blocked ok"),
        ("encoded", encoded, socks.port, "ok blocked ok"),
        ("http-wrong", "http://me:hunter22@", http.port, "auth auth auth"),
        ("http-none", "http://", http.port, "auth auth auth"),
        ("token", "http://hunter2@", http.port, "auth auth auth"),
        ("socks-wrong", "socks5h://me:hunter2@", socks.port, "auth auth auth"),
        ("socks-none", "socks5://", socks.port, "auth auth auth"),
        ("strict", "http://", strict.port, "error error error"),
        ("web-only", "http://", web_only.port, "error blocked ok"),
        ("gone", "http://me:hunter2@", closed.number, "down down down"),
    ];
    let proxies = routes.map(|(name, start, port, _)| proxy(name, &format!("{start}127.0.0.1:{port}")));
    let secure = format!("https://127.0.0.1:{}/v1/models", tls_api.number);
    configure(&sandbox, [&secure, &blocked.url(), &api.url()], &proxies.concat());
    let curl = find_program("curl");
    sandbox.program("curl", &format!(r#"echo "$* $(env)" >> ~/seen; exec {} "$@""#, curl.display()));
    let trusting =
        |arguments| sandbox.run(Job::status(arguments).with("CURL_CA_BUNDLE", sandbox.home.join("cert.pem").display()));

    let found = trusting(&["net", "--json"]).json();
    let mut wanted = Vec::from(routes.map(|(name, _, _, states)| format!("{name} {states}")));
    wanted.push("direct ok blocked ok".to_owned());
    assert_eq!(states(&found), wanted, "{found:#}");
    let probes = &found["proxies"][0]["probes"];
    assert_eq!(column(probes, "api"), ["claude", "codex", "openai"]);
    assert!(probes[0]["ms"].is_u64() && probes[1]["ms"].is_null());

    let shown = trusting(&["net"]);
    assert!(shown.stdout.contains("socks-wrong to claude, codex, openai: the proxy refused"), "{shown:?}");
    let (seen, heard) = (sandbox.read("seen"), api.heard().concat());
    assert!(seen.contains("--config") && !format!("{found}{shown:?}{seen}{heard}").contains("hunter2"));
    assert!(!heard.to_lowercase().contains("authorization"), "{heard}");
    assert_eq!(std::fs::read_dir(sandbox.root.join("tmp")).unwrap().count(), 0);

    configure(&sandbox, [&secure, "", ""], &proxies[1]);
    assert_eq!(states(&net(&sandbox)), ["https error", "direct error"], "an unknown certificate");
    configure(&sandbox, [&format!("http://127.0.0.1:{}/", closed.number), "", ""], &(proxies[0].clone() + &proxies[2]));
    assert_eq!(states(&net(&sandbox)), ["http error", "raw error", "direct down"], "an API that is gone");
}

#[test]
fn only_a_sound_answer_is_ok_and_only_a_known_refusal_is_a_block() {
    let sandbox = Sandbox::default();
    let elsewhere = Mock::saying("200 OK", "");
    let redirect = format!("302 Found\r\nLocation: {}", elsewhere.url()).leak();
    for (status, body, state) in [
        ("200 OK", "{}", "ok"),
        ("404 Not Found", "", "error"),
        ("429 Too Many Requests", "", "error"),
        ("503 Unavailable", "", "error"),
        (redirect, "", "error"),
        ("403 Forbidden", "Access denied by policy", "error"),
        ("403 Forbidden\r\ncf-mitigated: challenge", "Cloudflare: you may be blocked", "error"),
        ("403 Forbidden", "Sorry, you have been blocked. Cloudflare Ray ID: 1", "blocked"),
        ("403 Forbidden", r#"{"error":{"code":"unsupported_country_region_territory"}}"#, "blocked"),
    ] {
        configure(&sandbox, ["", "", &Mock::saying(status, body).url()], "");
        assert_eq!(states(&net(&sandbox)), [format!("direct {state}")], "{status} {body}");
    }
    assert!(elsewhere.heard().is_empty());

    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", mute.local_addr().unwrap());
    sandbox.configure(&config([&url, "", ""], "127.0.0.1", "").replace("= 30", "= 1"));
    assert_eq!(states(&net(&sandbox)), ["direct down"]);
}

#[test]
fn a_blocked_address_is_not_called_a_blocked_region() {
    let sandbox = Sandbox::default();
    let api = Mock::saying("403 Forbidden", "<p>Unable to load site</p>");
    configure(&sandbox, ["", &api.url(), ""], "");
    let said = crate::fields(&net(&sandbox)["proxies"][0]["probes"][0], "state detail");
    assert!(said.starts_with("blocked|") && said.contains("address") && !said.contains("region"), "{said}");
}

#[test]
fn probes_run_at_once_and_ignore_the_users_own_proxy_settings() {
    let all_six = Barrier::new(6);
    let api = Mock::start(move |_, _| {
        all_six.wait();
        ("401 Unauthorized".to_owned(), String::new())
    });
    let ambient = Mock::saying("502 Bad Gateway", "");
    let variables = ["http_proxy", "ALL_PROXY"].map(|name| (name, ambient.place.as_str()));
    let sandbox = Sandbox::default().with(&variables).with(&[("NO_PROXY", "*")]);
    sandbox.write(".curlrc", format!("proxy = {}\nheader = \"X-Key: mine\"\n", ambient.place));
    let (closed, http) = (Port::claim(), sandbox.tinyproxy(""));
    let proxies = [("http", http.port), ("gone", closed.number)];
    let proxies = proxies.map(|(name, port)| proxy(name, &format!("http://127.0.0.1:{port}")));
    configure(&sandbox, [api.url().as_str(); 3], &proxies.concat());
    assert_eq!(states(&net(&sandbox)), ["http ok ok ok", "gone down down down", "direct ok ok ok"]);
    assert!(ambient.heard().is_empty() && !api.heard().concat().contains("X-Key"));
}

#[test]
fn a_curl_that_fails_is_named() {
    let sandbox = Sandbox::default();
    sandbox.program("curl", "cat >> ~/asked; exit 2");
    configure(&sandbox, ["", "", "http://127.0.0.1/v1"], "");
    let said = sandbox.status(&["net"]);
    assert!(said.stdout.contains("curl did not make"), "{said:?}");
    assert_eq!(sandbox.read("asked").matches("url = ").count(), 1);
}
