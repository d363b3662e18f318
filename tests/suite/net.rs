//! `status net`, against real proxies, a real sshd, and mock APIs and a mock router, all on loopback.

mod in_use;
mod mock;
mod proxies;
mod router;

use std::io::Read;
use std::net::TcpListener;

use dotbar_rig::servers::Port;
use dotbar_rig::{Job, Sandbox};
use serde_json::{Value, json};

const NO_APIS: [&str; 3] = ["", "", ""];

/// Leaves no default address. `more` starts inside `[network.router]`.
fn config(apis: [&str; 3], router: &str, more: &str) -> String {
    let [claude, codex, openai] = apis;
    format!(
        "[network]\ntimeout_seconds = 30\n[network.apis]\nclaude = '{claude}'\ncodex = '{codex}'\nopenai = '{openai}'\n\
         [network.router]\nhost = '{router}'\n{more}"
    )
}

fn configure(sandbox: &Sandbox, apis: [&str; 3], more: &str) {
    sandbox.configure(&config(apis, "127.0.0.1", more));
}

fn proxy(name: &str, url: &str) -> String {
    format!("[[network.proxies]]\nname = {}\nurl = {}\n", json!(name), json!(url))
}

fn server(name: &str, port: u16, banner: bool) -> String {
    format!("[[network.servers]]\nname = '{name}'\nhost = '127.0.0.1'\nport = {port}\nbanner = {banner}\n")
}

fn net(sandbox: &Sandbox) -> Value {
    sandbox.status(&["net", "--json"]).json()
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

#[test]
fn a_server_is_judged_by_its_port_and_greeting_and_never_by_ping() {
    let sandbox = Sandbox::default();
    let (sshd, closed, mute) = (sandbox.sshd(), Port::claim(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mute_port = mute.local_addr().unwrap().port();
    let servers = server("ssh", sshd.server.port, true) + &server("web", mute_port, false);
    configure(&sandbox, NO_APIS, &(servers + &server("gone", closed.number, true)));
    let answers = "echo 'rtt min/avg/max/mdev = 1.0/2.5/4.0/1.5 ms'";
    for (ping, ms) in [("exit 1", Value::Null), (answers, json!(2.5))] {
        sandbox.program("ping", ping);
        let found = &net(&sandbox)["servers"];
        assert_eq!(column(found, "name"), ["ssh", "web", "gone"]);
        assert_eq!(column(found, "state"), ["ok", "ok", "down"]);
        assert!(column(found, "greeting")[0].starts_with("SSH-2.0-OpenSSH") && found[0]["connect_ms"].is_u64());
        assert!(cfg!(target_os = "macos") || found[2]["ping_ms"] == ms, "{found}");
    }
    let shown = sandbox.status(&["net"]).ok();
    assert!(shown.contains("SSH-2.0-OpenSSH") && shown.contains("the port is closed"), "{shown}");

    sandbox.configure(&config(NO_APIS, "127.0.0.1", &server("mute", mute_port, true)).replace("= 30", "= 1"));
    assert_eq!(column(&net(&sandbox)["servers"], "state"), ["silent"]);
}

#[test]
fn the_rigs_sshd_lets_the_tests_own_user_in_by_key() {
    let sandbox = Sandbox::default();
    let sshd = sandbox.sshd();
    let said = sandbox.run(sshd.ssh(&["box", "echo $HOME; id -u"]));
    let wanted = format!("{}\n{}\n", sandbox.home.display(), rustix::process::getuid().as_raw());
    assert_eq!(said.stdout, wanted, "is libnss-wrapper installed? {said:?}\n{}", sshd.server.log());
}

#[test]
fn nothing_is_probed_while_the_config_has_a_mistake() {
    let sandbox = Sandbox::default();
    // This curl goes nowhere.
    sandbox.program("curl", "grep '^url' >> ~/asked; exit 2");
    let sound = config(["http://127.0.0.1:1/", "", "http://127.0.0.1:2/"], "127.0.0.1:3", "password = 'hunter2'\n");
    sandbox.configure(&sound);
    sandbox.status(&["net"]);
    assert_eq!(sandbox.read("asked").lines().count(), 3);
    for (right, wrong) in [("claude =", "cluade ="), ("[network.apis]", "[network.apis"), ("host =", "address =")] {
        sandbox.configure(&sound.replace(right, wrong));
        sandbox.status(&["net"]).refused("config.toml, line ");
    }
    assert_eq!(sandbox.read("asked").lines().count(), 3);
}

#[test]
fn an_answer_that_never_ends_is_cut_off() {
    let sandbox = Sandbox::default();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    configure(&sandbox, [&format!("http://{}/", listener.local_addr().unwrap()), "", ""], "");
    std::thread::spawn(move || {
        let mut stream = listener.accept()?.0;
        std::io::copy(&mut b"HTTP/1.1 200 OK\r\n\r\n".chain(std::io::repeat(b'x')), &mut stream)
    });
    assert_eq!(
        crate::fields(&net(&sandbox)["proxies"][0]["probes"][0], "state detail"),
        "error|the answer is too large"
    );
}

#[test]
fn the_export_line_is_masked_when_printed_and_real_on_the_clipboard() {
    let sandbox = Sandbox::default();
    let home = proxy("home", "http://me:hunter2 '$(x)@127.0.0.1:3128") + "no_proxy = \"it's,$(touch pwned)\"\n";
    configure(&sandbox, NO_APIS, &home);
    sandbox.program("pbcopy", r#"cat > ~/clipboard; echo "$*" > ~/arguments"#);
    let printed = sandbox.status(&["net", "export", "home"]);
    assert!(printed.stdout.contains("me:•••@127.0.0.1:3128") && printed.stderr.contains("--copy"), "{printed:?}");
    assert_eq!(sandbox.read("clipboard"), "");

    let after_pasting = |name| {
        let copied = sandbox.status(&["net", "export", name, "--copy"]);
        assert!(copied.code == 0 && !format!("{copied:?}{}", sandbox.read("arguments")).contains("hunter2"));
        let paste = Job::shell(r#". ~/clipboard; echo "$HTTPS_PROXY|$https_proxy|$ALL_PROXY|$no_proxy""#);
        sandbox.run(paste.with("https_proxy", "old").with("ALL_PROXY", "old")).ok()
    };
    let url = "http://me:hunter2%20%27%24%28x%29@127.0.0.1:3128";
    assert_eq!(after_pasting("home"), format!("{url}|{url}||it's,$(touch pwned)\n"));
    assert_eq!(after_pasting("direct"), "|||\n");
    sandbox.status(&["net", "export", "work"]).refused("choose from: home, direct");
}
