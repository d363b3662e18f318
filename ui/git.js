// The Git & PR view. Its parts are asked for separately, since some are slow or leave the machine.

import { byId, counted, dotted, element, section, setChildren, setText } from "./dom.js";
import { Opener, block, diffBlock } from "./opener.js";
import { drawIfChanged, poll } from "./poll.js";

/** @import { FileChange, Pull, Pulls, RepoCheckResult, Repository } from "./types" */

const { invoke } = window.__TAURI__.core;
const PAUSES_MS = { repository: 2500, checks: 45e3, pulls: 60e3, fetch: 30e3 };

/** @type {Map<string, Opener>} */
let changes = new Map();

/**
 * @param {string | null | undefined} name
 * @param {number | null | undefined} ahead
 * @param {number | null | undefined} behind
 */
function distance(name, ahead, behind) {
  if (!name || typeof ahead !== "number") return "";
  return ahead || behind ? `${name}: ${ahead} ahead, ${behind} behind` : `level with ${name}`;
}

/** @param {Repository} repository */
function heading({ name, branch, head, operation, rebasing, upstream, ahead, behind, base, warnings }) {
  const distances = dotted(distance(upstream, ahead, behind), base?.name === upstream ? "" : distance(base?.name, base?.ahead, base?.behind));
  return [
    element("p", "", element("b", "", branch ?? rebasing ?? "Detached HEAD"), " ", element("span", "dim", dotted(name, distances))),
    element("p", "dim", ...(head ? [element("code", "", head.hash.slice(0, 8)), ` ${head.subject}`] : ["No commits yet."])),
    ...[...(operation ? [`In progress: ${operation}.`] : []), ...warnings].map((warning) => element("p", "trouble", warning)),
  ];
}

/**
 * @param {string} key
 * @param {FileChange} change
 */
function changeRow(key, change) {
  const load = async () => {
    const diff = await invoke("diff", { key, path: change.path });
    return diff.includes("@@") ? diffBlock(diff.slice(diff.search(/^@@/m))) : block(diff);
  };
  const row = changes.get(change.path) ?? new Opener(load);
  if (row.root.open) row.refresh();
  drawIfChanged(row.line, change, ({ path, status, from }) => [element("span", "dim change", status), element("code", "", from ? `${from} → ${path}` : path)]);
  return row;
}

/**
 * @param {string} key
 * @param {Repository} repository
 */
function drawRepository(key, repository) {
  const { change_count: count, worktrees, lines } = repository;
  drawIfChanged(byId("branch"), { ...repository, changes: [] }, heading);
  changes = new Map(repository.changes.map((change) => [change.path, changeRow(key, change)]));
  setText(byId("changed"), dotted(count ? counted(count, "changed file") : "No changes", lines?.added || lines?.removed ? `+${lines.added} −${lines.removed}` : "", count > changes.size ? `the first ${changes.size}` : ""));
  setChildren(byId("files"), [...changes.values()].map(({ root }) => root));
  drawIfChanged(byId("worktrees"), worktrees.length > 1 ? worktrees : [], (all) =>
    section("Worktrees", all.map(({ path, branch, sessions, is_current, is_missing }) =>
      element("p", "line", element("span", "", element(is_current ? "b" : "span", "", branch ?? "detached"), element("small", "", dotted(path, is_missing ? "missing" : ""))), sessions.join(", ")),
    )),
  );
}

/** @param {Pull} pull */
function pullLine({ number, title, state, is_draft, url, branch, conflicts, passed, failed, pending, skipped, failing }) {
  const link = element(url ? "button" : "span", url ? "link" : "", `#${number} ${title}`);
  if (url) link.addEventListener("click", () => invoke("open_link", { url }));
  const about = element("small", "", dotted(is_draft ? "draft" : state.toLowerCase(), branch));
  const wrong = element("small", "trouble", dotted(conflicts ? "has conflicts" : "", failing.length ? `failing: ${failing.join(", ")}` : ""));
  /** @type {[number, string, string][]} */
  const tallies = [[passed, "added", "✓"], [failed, "removed", "✕"], [pending, "dim", "…"], [skipped, "dim", "–"]];
  const checks = tallies.filter(([count]) => count).map(([count, color, mark]) => element("span", color, ` ${mark} ${count}`));
  return element("p", "line", element("span", "", link, about, wrong), element("span", "outcome", ...checks));
}

/** @param {Pulls} pulls */
function pullSections({ pr, mine, problem }) {
  return [
    ...section("Pull request", [...(pr ? [pullLine(pr)] : []), ...(problem ? [element("p", "dim", problem)] : [])]),
    ...section("Your open pull requests", mine.filter(({ number }) => number !== pr?.number).map(pullLine)),
  ];
}

/** @param {RepoCheckResult} check */
function checkLine({ name, ok, lines }) {
  const said = lines.map((line) => element("small", "", line));
  return element("p", "line", element("span", "", name, ...said), element("span", `outcome ${ok ? "added" : "removed"}`, ok ? "✓ passes" : "✕ fails"));
}

/**
 * @param {string} key
 * @param {AbortSignal} signal
 */
export function follow(key, signal) {
  const clear = (/** @type {string} */ id) => drawIfChanged(byId(id), null, () => []);
  const fail = (/** @type {string} */ why) => {
    drawIfChanged(byId("branch"), why, () => [element("p", "dim", why)]);
    byId("in-repository").hidden = true;
  };
  let slowParts = new AbortController();
  let branch = "";

  /** They start over on another branch, which has another pull request. */
  function followSlowParts() {
    slowParts.abort();
    slowParts = new AbortController();
    const { signal } = slowParts;
    const failIn = (/** @type {string} */ id) => (/** @type {string} */ why) => drawIfChanged(byId(id), why, () => [element("p", "trouble", why)]);
    ["pulls", "checks", "fetch"].forEach(clear);
    poll(signal, PAUSES_MS.pulls, () => invoke("pulls", { key }), (pulls) => drawIfChanged(byId("pulls"), pulls, pullSections), failIn("pulls"));
    const drawChecks = (/** @type {RepoCheckResult[]} */ checks) => drawIfChanged(byId("checks"), checks, () => section("Checks", checks.map(checkLine)));
    poll(signal, PAUSES_MS.checks, () => invoke("repo_checks", { key }), drawChecks, failIn("checks"));
    poll(signal, PAUSES_MS.fetch, () => invoke("fetch", { key }), (fetched) => fetched && clear("fetch"), failIn("fetch"));
  }

  signal.addEventListener("abort", () => slowParts.abort());
  changes.clear();
  fail("");
  poll(signal, PAUSES_MS.repository, () => invoke("repository", { key }), (repository) => {
    byId("in-repository").hidden = false;
    drawRepository(key, repository);
    if (branch !== (branch = `${repository.root} ${repository.branch}`)) followSlowParts();
  }, fail);
}
