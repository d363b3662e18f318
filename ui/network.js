// The panel's Network page. With no proxy set up it sends nothing to an API until the user asks.

import { invoke } from "./backend.js";
import { button, drawIfChanged, element, line, onClicks, say, section, setText, small, trouble } from "./dom.js";
import { dotted, size } from "./logic/format.js";
import { grouped } from "./logic/lists.js";
import { Polls } from "./poll.js";

/** @import { AgentRoute, Probe, Route, RouterHealth, RoutesInUse, ServerHealth, Tunnel } from "./types" */

const PAUSES_MS = { agents: 5000, probes: 60e3, router: 15e3 };
const PROBE_FAILURES = { blocked: "blocked", auth: "refused", error: "error", down: "✕ down" };
const SERVER_STATES = { ok: "✓ up", silent: "open, but silent", down: "✕ down" };

/** @param {Probe["state"] | ServerHealth["state"]} state */
const toneOf = (state) => (state === "ok" ? "added" : state === "down" ? "removed" : "trouble");

const polls = new Polls();

/** @param {Probe} probe */
const probeCell = ({ api, state, ms, detail }) =>
  element(
    "td",
    { className: toneOf(state), title: api },
    ...(state === "ok" ? [`✓ ${ms} ms`] : [PROBE_FAILURES[state], small(detail)]),
  );

/** @param {Route} route */
function routeRow({ name, url, probes }) {
  const copy = button("Copy export", async () => {
    await invoke("copy_export", { name });
    say(`Copied the line that sends a shell's agents through ${name}.`);
  });
  const route = element("td", "", element("b", "", name), small(url));
  return element("tr", "", route, ...probes.map(probeCell), element("td", "", copy));
}

/** @param {Route[]} routes */
function drawRoutes(routes) {
  const titles = ["Route", ...(routes[0]?.probes.map(({ api }) => api) ?? []), ""];
  const head = element("tr", "dim", ...titles.map((title) => element("th", { scope: "col" }, title)));
  setText("probed", `Checked at ${new Date().toLocaleTimeString("en-GB")}, with no key.`);
  drawIfChanged("routes", routes, () => [element("table", { ariaLabel: "Routes" }, head, ...routes.map(routeRow))]);
}

/** @param {AgentRoute[]} agents */
function agentLines(agents) {
  const lines = grouped(agents, ({ proxy }) => proxy).map(([proxy, users]) =>
    line([proxy, small(users.map(({ name }) => name).join(", "))], "dim", String(users.length)),
  );
  return section("Running agents", lines);
}

/** @param {ServerHealth} server */
function serverLine({ name, address, state, ping_ms, connect_ms, greeting, detail }) {
  const ping = ping_ms !== null && `ping ${Math.round(ping_ms)} ms`;
  const about = dotted(address, greeting, ping, connect_ms !== null && `connect ${connect_ms} ms`, detail);
  return line([name, small(about)], toneOf(state), SERVER_STATES[state]);
}

/** @param {ServerHealth[]} servers */
const drawServers = (servers) => drawIfChanged("servers", servers, () => section("Servers", servers.map(serverLine)));

/** @param {Tunnel} tunnel */
function tunnelLine({ interface: name, description, up, check, handshake_seconds, received, sent }) {
  const handshake = handshake_seconds === null ? "no handshake" : `handshake ${handshake_seconds} s ago`;
  const subject = [description || name, small(dotted(name, handshake, `↓ ${size(received)} ↑ ${size(sent)}`))];
  if (!up || check === "fail") return line(subject, "removed", up ? "✕ check fails" : "✕ down");
  return check === "pass" ? line(subject, "added", "✓ up") : line(subject, "trouble", "up, unchecked");
}

/** @param {RouterHealth} router */
function routerLines({ tunnels, groups, error }) {
  const named = (/** @type {string} */ id) => tunnels.find((tunnel) => tunnel.interface === id)?.description || id;
  const routes = groups.map(({ name, chain, active }) => {
    const subject = [name, small(chain.map(named).join(" → "))];
    return active ? line(subject, "", `through ${named(active)}`) : line(subject, "removed", "✕ no tunnel works");
  });
  return [...section("Router", error ? [trouble(error)] : tunnels.map(tunnelLine)), ...section("Route groups", routes)];
}

/** @param {RouterHealth | null} router */
const drawRouter = (router) => drawIfChanged("router", router, () => (router ? routerLines(router) : []));

function probe() {
  setText("probed", "Checking…");
  return invoke("routes");
}

/** @param {boolean} isAsked */
function follow(isAsked) {
  let isProbing = false;
  const drawInUse = (/** @type {RoutesInUse} */ { agents, has_proxies, config_warning }) => {
    drawIfChanged("mistake", config_warning, () => [trouble(config_warning)]);
    drawIfChanged("in-use", agents, agentLines);
    if (isProbing || !(isAsked || has_proxies)) return;
    isProbing = true;
    polls.start(PAUSES_MS.probes, probe, drawRoutes, (why) => setText("probed", why));
  };
  polls.stop();
  polls.start(PAUSES_MS.agents, () => invoke("routes_in_use"), drawInUse, say);
  polls.start(PAUSES_MS.probes, () => invoke("servers"), drawServers, say);
  polls.start(PAUSES_MS.router, () => invoke("router"), drawRouter, say);
}

export const check = () => follow(true);

/** @param {boolean} isShown */
export const setShown = (isShown) => (isShown ? follow(false) : polls.stop());

onClicks({ probe: check });
