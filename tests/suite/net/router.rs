use dotbar_rig::Sandbox;
use dotbar_rig::servers::Port;
use serde_json::{Value, json};

use super::mock::Mock;
use super::{NO_APIS, config, net};

/// printf 'c4a11e%s' "$(printf 'admin:Keenetic Giga:hunter2' | md5sum | cut -c-32)" | sha256sum
const PROOF: &str = "96c6e50867db28209f7700a200ae7e72d9334a4b6526945cd81e6d4a16688167";

const RUNNING_CONFIG: &str = "interface Wireguard0
    description \"Berlin one\"
    wireguard peer abc=
        description peer
    !
!
interface Wireguard1
    description Oslo
!
interface Wireguard2
!
interface GigabitEthernet1
    description Provider
!
dns-proxy
    route object-group ai Wireguard0 auto
    route object-group ai Wireguard1 auto
    route object-group video Wireguard2 auto
    route object-group video 10.0.0.1 ISP auto
    route object-group strict Wireguard0 auto reject
!";

fn result(command: &str) -> Value {
    let tunnel = |link, handshake: Value| {
        let peer = json!({"last-handshake": handshake, "rxbytes": 5_000_000_000_u64, "txbytes": "7"});
        json!({"state": "up", "link": link, "wireguard": {"peer": [peer]}})
    };
    let checks = json!({"Wireguard0": {"status": "fail"}, "Wireguard1": {"status": "pass"}});
    match command {
        "show running-config" => json!({"message": RUNNING_CONFIG.lines().collect::<Vec<_>>()}),
        "show ping-check" => json!({"pingcheck": [{"profile": "unused"}, {"interface": checks}]}),
        "show interface Wireguard0" => tunnel("up", json!("95")),
        "show interface Wireguard1" => tunnel("up", json!(0)),
        "show interface Wireguard2" => tunnel("down", json!(i32::MAX)),
        "show interface ISP" => json!({"id": "GigabitEthernet1", "state": "up", "link": "up"}),
        _ => json!({"status": [{"status": "error"}]}),
    }
}

/// The challenge belongs to one cookie, and signing in gives another.
fn keenetic() -> Mock {
    Mock::start(|head, body| {
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        let is_proved = head.contains("session=asked") && body == json!({"login": "admin", "password": PROOF});
        let status = match head.split(" HTTP").next().unwrap() {
            "GET /auth" => {
                "401 Unauthorized\r\nX-NDM-Realm: Keenetic Giga\r\nX-NDM-Challenge: c4a11e\r\n\
                 Set-Cookie: session=asked; Path=/"
            }
            "POST /auth" if is_proved => "200 OK\r\nSet-Cookie: session=in; Path=/",
            "POST /rci/" if head.contains("session=in") => {
                let answer = |one: &Value| json!({"parse": result(one["parse"].as_str().unwrap())});
                return (
                    "200 OK".to_owned(),
                    body.as_array().unwrap().iter().map(answer).collect::<Value>().to_string(),
                );
            }
            _ => "401 Unauthorized",
        };
        (status.to_owned(), String::new())
    })
}

fn polling(host: &str, password: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.configure(&config(NO_APIS, host, &format!("password = '{password}'\n")));
    sandbox
}

#[test]
fn the_router_is_signed_in_to_once_and_shows_its_tunnels_and_groups() {
    let router = keenetic();
    let sandbox = polling(&router.place, "hunter2");
    let tunnel = |number: u8, description, up, check, handshake: Option<u32>| {
        json!({"interface": format!("Wireguard{number}"), "description": description, "up": up, "check": check,
            "handshake_seconds": handshake, "received": 5_000_000_000_u64, "sent": 7})
    };
    let wanted = json!({
        "tunnels": [
            tunnel(0, "Berlin one", true, "fail", Some(95)),
            tunnel(1, "Oslo", true, "pass", Some(0)),
            tunnel(2, "", false, "", None),
        ],
        "groups": [
            {"name": "ai", "chain": ["Wireguard0", "Wireguard1"], "active": "Wireguard1"},
            {"name": "video", "chain": ["Wireguard2", "ISP"], "active": "ISP"},
            {"name": "strict", "chain": ["Wireguard0"], "active": null},
        ],
        "error": null,
    });
    assert_eq!(net(&sandbox)["router"], wanted);
    let heard = router.heard().concat();
    assert!(heard.matches("POST /auth").count() == 1 && !heard.contains("hunter2"), "{heard}");
    let shown = sandbox.status(&["net"]).ok();
    assert!(shown.contains("Berlin one") && shown.contains("Wireguard2 > ISP"), "{shown}");
}

#[test]
fn a_router_that_cannot_be_read_says_why_and_one_with_no_password_is_not_asked() {
    let (router, other, closed) = (keenetic(), Mock::saying("200 OK", "<html>"), Port::claim());
    assert!(net(&polling(&router.place, ""))["router"].is_null() && router.heard().is_empty());
    for (host, why) in [
        (&router.place, "refused the login or the password"),
        (&other.place, "does not answer as a Keenetic router"),
        (&format!("127.0.0.1:{}", closed.number), "cannot connect"),
    ] {
        let found = net(&polling(host, "hunter22"));
        assert!(found["router"]["error"].as_str().unwrap().contains(why), "{found}");
        assert!(!found.to_string().contains("hunter2"));
    }
}
