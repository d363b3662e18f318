use anyhow::Result;
use dotbar_engine::{Engine, clipboard, clock, text};
use dotbar_insight::net::{self, AgentRoute, Probe, Route, RouteGroup, RouterHealth, ServerHealth, Tunnel};
use serde_json::json;

use super::Context;
use crate::output::{say, say_json, warn, window_width};
use crate::table;

const NARROWEST: Option<usize> = Some(12);

/// Check the routes to the AI APIs, your servers and your router
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status net
  status net export berlin --copy  a line that sends a shell through that proxy")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the answer as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the shell line that sets a route's variables, with its password masked
    Export {
        /// A proxy's name, or `direct`
        name: String,
        /// Also put it on the clipboard, with the real password
        #[arg(long)]
        copy: bool,
    },
}

pub fn run(Args { action, json }: Args, context: &Context) -> Result<()> {
    match action {
        Some(Action::Export { name, copy }) => export(&context.engine, &name, copy, json),
        None => check(&context.engine, json),
    }
}

fn export(engine: &Engine, name: &str, copy: bool, json: bool) -> Result<()> {
    let (real, masked) = (net::export_line(engine, name)?, net::masked_export_line(engine, name)?);
    if copy {
        clipboard::copy(&real)?;
    }
    match (real == masked, copy) {
        (true, _) => {}
        (false, true) => warn("the clipboard has this line with the real password"),
        (false, false) => warn("the password is masked; --copy puts the real line on the clipboard"),
    }
    if json { say_json(&masked) } else { say(masked) }
}

fn check(engine: &Engine, json: bool) -> Result<()> {
    let (mut routes, mut servers, mut router) = (Ok(Vec::new()), Vec::new(), None);
    std::thread::scope(|scope| {
        scope.spawn(|| routes = net::routes(engine));
        scope.spawn(|| servers = net::servers(engine));
        router = net::router(engine);
    });
    let (routes, agents) = (routes?, net::in_use(engine));
    if json {
        return say_json(&json!({"proxies": routes, "servers": servers, "router": router, "agents": agents}));
    }
    let mut parts = vec![
        route_lines(&routes),
        problems(&routes),
        lines(["SESSION", "AGENT", "TTY", "ROUTE"], agents.iter().map(agent_row)),
        lines(["SERVER", "ADDRESS", "STATE", "PING", "CONNECT", ""], servers.iter().map(server_row)),
    ];
    parts.extend(router.iter().flat_map(router_parts));
    parts.retain(|part| !part.is_empty());
    say(parts.join("\n\n"))
}

/// The text is empty when there are no rows.
fn lines<const N: usize>(headings: [&'static str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    table::lines(headings.map(|heading| (heading, NARROWEST)), rows, window_width()).join("\n")
}

/// How many APIs there are depends on the agents and the config, so they share one column of the table.
fn route_lines(routes: &[Route]) -> String {
    let cell = |probe: &Probe| probe.ms.map_or_else(|| probe.state.to_string(), |ms| format!("ok {ms} ms"));
    let heading =
        routes.iter().take(1).map(|route| route.probes.iter().map(|probe| probe.api.to_uppercase()).collect());
    let grid: Vec<Vec<String>> =
        heading.chain(routes.iter().map(|route| route.probes.iter().map(cell).collect())).collect();
    let width = |column: usize| grid.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let mut joined = grid.iter().map(|row| {
        row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column))).collect::<Vec<_>>().join("  ")
    });
    let apis = joined.next().unwrap_or_default();
    let row = |(route, probes): (&Route, String)| [route.name.clone(), probes, text::printable(&route.url)];
    let columns = [("ROUTE", NARROWEST), (&apis, None), ("URL", NARROWEST)];
    table::lines(columns, routes.iter().zip(joined).map(row), window_width()).join("\n")
}

/// Gives one line for each of a route's reasons, which most often is the same for every API.
fn problems(routes: &[Route]) -> String {
    let of_route = |route: &Route| {
        let alike = route.probes.chunk_by(|one, next| one.detail == next.detail);
        let line = |probes: &[Probe]| {
            let apis: Vec<_> = probes.iter().map(|probe| probe.api.as_str()).collect();
            format!("{} to {}: {}", route.name, apis.join(", "), probes[0].detail)
        };
        alike.filter(|probes| !probes[0].detail.is_empty()).map(line).collect::<Vec<_>>()
    };
    routes.iter().flat_map(of_route).collect::<Vec<_>>().join("\n")
}

fn agent_row(one: &AgentRoute) -> [String; 4] {
    [text::printable(&one.name), one.agent.clone(), one.tty.clone().unwrap_or_default(), one.proxy.clone()]
}

fn server_row(server: &ServerHealth) -> [String; 6] {
    [
        server.name.clone(),
        server.address.clone(),
        server.state.to_string(),
        server.ping_ms.map(|ms| format!("{ms:.1} ms")).unwrap_or_default(),
        server.connect_ms.map(|ms| format!("{ms} ms")).unwrap_or_default(),
        text::dotted(&[&server.greeting, &server.detail]),
    ]
}

fn router_parts(router: &RouterHealth) -> [String; 3] {
    let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / 1e6);
    let tunnel = |tunnel: &Tunnel| {
        let handshake = tunnel.handshake_seconds.map(|age| format!("{} ago", clock::age(i64::from(age) * 1000)));
        [
            tunnel.interface.clone(),
            tunnel.description.clone(),
            if tunnel.up { "up" } else { "down" }.to_owned(),
            tunnel.check.clone(),
            handshake.unwrap_or_else(|| "never".to_owned()),
            megabytes(tunnel.received),
            megabytes(tunnel.sent),
        ]
    };
    let group = |group: &RouteGroup| {
        [group.name.clone(), group.active.as_deref().unwrap_or("none").to_owned(), group.chain.join(" > ")]
    };
    let note = router.error.as_deref().or(router.tunnels.is_empty().then_some("no WireGuard tunnels"));
    [
        note.map(|note| format!("Router: {note}")).unwrap_or_default(),
        lines(["TUNNEL", "NAME", "STATE", "CHECK", "HANDSHAKE", "IN", "OUT"], router.tunnels.iter().map(tunnel)),
        lines(["GROUP", "ACTIVE", "ORDER"], router.groups.iter().map(group)),
    ]
}
