// The panel's Network page. With no proxy set up it sends nothing to an API until the user asks.

import { button, byId, dotted, element, say, section, setText } from "./dom.js";
import { drawIfChanged, poll } from "./poll.js";

/** @import { AgentRoute, Probe, ProbeState, Route, RouterHealth, ServerHealth, ServerState, Tunnel } from "./types" */

const { invoke } = window.__TAURI__.core;
const PAUSES_MS = { agents: 5000, probes: 60e3, router: 15e3 };
/** @type {Record<ProbeState | ServerState, string>} */
const TONES = { ok: "added", blocked: "trouble", auth: "trouble", error: "trouble", silent: "trouble", down: "removed" };
/** @type {Record<ProbeState, string>} */
const WORDS = { ok: "✓", blocked: "blocked", auth: "refused", error: "error", down: "✕ down" };

let showing = new AbortController();

/** @param {Probe} probe */
function probeCell({ state, ms, detail }) {
  const cell = element("td", TONES[state], state === "ok" ? `${WORDS.ok} ${ms} ms` : WORDS[state]);
  if (state !== "ok") cell.append(element("small", "", detail));
  return cell;
}

/** @param {Route[]} routes */
function routeTable(routes) {
  const copyButton = (/** @type {string} */ name) =>
    button("Copy export", async () => {
      await invoke("copy_export", { name });
      say(`Copied the line that sends a shell's agents through ${name}.`);
    });
  const head = element("tr", "dim", ...["Route", ...(routes[0]?.probes.map(({ api }) => api) ?? []), ""].map((title) => element("th", "", title)));
  const rows = routes.map(({ name, url, probes }) =>
    element("tr", "", element("td", "", element("b", "", name), element("small", "", url)), ...probes.map(probeCell), element("td", "", copyButton(name))),
  );
  return [element("table", "", head, ...rows)];
}

/**
 * @param {string} name
 * @param {string} about
 * @param {string} tone
 * @param {string} outcome
 */
function line(name, about, tone, outcome) {
  return element("p", "line", element("span", "", name, element("small", "", about)), element("span", `outcome ${tone}`, outcome));
}

/** @param {AgentRoute[]} agents */
function agentLines(agents) {
  const through = (/** @type {string} */ proxy) => agents.filter((agent) => agent.proxy === proxy).map(({ name }) => name);
  return section("Running agents", [...new Set(agents.map(({ proxy }) => proxy))].map((proxy) => line(proxy, through(proxy).join(", "), "dim", String(through(proxy).length))));
}

/** @param {ServerHealth} server */
function serverLine({ name, address, state, ping_ms, connect_ms, greeting, detail }) {
  const times = dotted(ping_ms === null ? "" : `ping ${Math.round(ping_ms)} ms`, connect_ms === null ? "" : `connect ${connect_ms} ms`);
  return line(name, dotted(address, greeting, times, detail), TONES[state], { ok: "✓ up", silent: "open, but silent", down: "✕ down" }[state]);
}

/** @param {number} bytes */
function size(bytes) {
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** @param {Tunnel} tunnel */
function tunnelLine({ interface: name, description, up, check, handshake_seconds, received, sent }) {
  const handshake = handshake_seconds === null ? "no handshake" : `handshake ${handshake_seconds} s ago`;
  const [tone, outcome] = !up ? ["removed", "✕ down"] : check === "fail" ? ["removed", "✕ check fails"] : check === "pass" ? ["added", "✓ up"] : ["trouble", "up, unchecked"];
  return line(description || name, dotted(name, handshake, `↓ ${size(received)} ↑ ${size(sent)}`), tone, outcome);
}

/** @param {RouterHealth | null} router */
function routerLines(router) {
  if (!router) return [];
  const named = (/** @type {string} */ id) => router.tunnels.find((tunnel) => tunnel.interface === id)?.description || id;
  const groups = router.groups.map(({ name, chain, active }) =>
    line(name, chain.map(named).join(" → "), active ? "" : "removed", active ? `through ${named(active)}` : "✕ no tunnel works"),
  );
  return [...section("Router", router.error ? [element("p", "trouble", router.error)] : router.tunnels.map(tunnelLine)), ...section("Route groups", groups)];
}

/** @param {AbortSignal} signal */
function probe(signal) {
  const ask = () => {
    setText(byId("probed"), "Checking…");
    return invoke("routes");
  };
  poll(signal, PAUSES_MS.probes, ask, (routes) => {
    setText(byId("probed"), `Checked at ${new Date().toLocaleTimeString("en-GB")}, with no key.`);
    drawIfChanged(byId("routes"), routes, routeTable);
  }, (why) => setText(byId("probed"), why));
}

/** @param {boolean} isAsked */
function follow(isAsked) {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  let isProbing = false;
  poll(signal, PAUSES_MS.agents, () => invoke("routes_in_use"), ([agents, hasProxies, mistake]) => {
    drawIfChanged(byId("mistake"), mistake, () => (mistake ? [element("p", "trouble", mistake)] : []));
    drawIfChanged(byId("in-use"), agents, agentLines);
    if (!isProbing && (isProbing = isAsked || hasProxies)) probe(signal);
  }, say);
  poll(signal, PAUSES_MS.probes, () => invoke("servers"), (servers) => drawIfChanged(byId("servers"), servers, () => section("Servers", servers.map(serverLine))), say);
  poll(signal, PAUSES_MS.router, () => invoke("router"), (router) => drawIfChanged(byId("router"), router, routerLines), say);
}

export function check() {
  follow(true);
}

/** @param {boolean} isShown */
export function setShown(isShown) {
  if (isShown) follow(false);
  else showing.abort();
}

byId("probe").addEventListener("click", check);
