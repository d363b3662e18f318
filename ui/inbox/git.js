// The Git & PR view. Its parts are asked for separately, since some are slow or leave the machine.

import { invoke } from "../backend.js";
import {
  button,
  byId,
  drawIfChanged,
  element,
  line,
  paragraph,
  section,
  setChildren,
  setText,
  small,
  trouble,
} from "../dom.js";
import { counted, distanceFrom, dotted, lastName } from "../logic/format.js";
import { Opener, block, diffBlock } from "../opener.js";
import { Polls } from "../poll.js";

/** @import { BranchChange, FileChange, Pull, Pulls, RepoCheckResult, Repository, Worktree } from "../types" */

const PAUSES_MS = { repository: 2500, checks: 45e3, pulls: 60e3, fetch: 30e3 };

const [polls, slowPolls] = [new Polls(), new Polls()];

/** @param {Repository} repository */
function heading({ name, branch, head, operation, rebasing, upstream, ahead, behind, base, warnings }) {
  const fromBase = base && base.name !== upstream && distanceFrom(base);
  const about = element("span", "dim", dotted(name, distanceFrom({ name: upstream, ahead, behind }), fromBase));
  const commit = head ? [element("code", "", head.hash.slice(0, 8)), ` ${head.subject}`] : ["No commits yet."];
  return [
    element("p", "", element("b", "", branch ?? rebasing ?? "Detached HEAD"), " ", about),
    element("p", "dim", ...commit),
    ...[operation && `In progress: ${operation}.`, ...warnings].map(trouble),
  ];
}

/** The files that have changed, each of which opens to its diff. */
class Changes {
  /** @type {Map<string, Opener>} */
  rows = new Map();
  #heading = element("h2", "");

  /** @param {"whole" | "uncommitted"} id The whole change is the branch's against its base. */
  constructor(id) {
    this.id = id;
  }

  /** @type {(key: string, change: FileChange) => Opener} */
  #row = (key, change) => {
    const { path, status, from } = change;
    const load = async () => {
      const diff = await invoke("diff", { key, path, is_whole: this.id === "whole" });
      return diff.includes("@@") ? diffBlock(diff.slice(diff.search(/^@@/m))) : block(diff);
    };
    const row = this.rows.get(path) ?? new Opener(load);
    if (row.root.open) row.refresh();
    const name = from ? `${from} → ${path}` : path;
    drawIfChanged(row.line, change, () => [element("span", "dim change", status), element("code", "", name)]);
    return row;
  };

  /** @type {(key: string, title: string, change: BranchChange | null) => void} */
  draw = (key, title, change) => {
    byId(this.id).hidden = !change;
    if (!change) return;
    const { files, file_count, lines } = change;
    this.rows = new Map(files.map((file) => [file.path, this.#row(key, file)]));
    const size = (lines?.added || lines?.removed) && `+${lines.added} −${lines.removed}`;
    const count = file_count ? counted(file_count, "file") : "nothing";
    setText(
      this.#heading,
      dotted(`${title}: ${count}`, size, file_count > files.length && `the first ${files.length}`),
    );
    setChildren(byId(this.id), [this.#heading, ...[...this.rows.values()].map(({ root }) => root)]);
  };
}

const [whole, uncommitted] = [new Changes("whole"), new Changes("uncommitted")];

/** @param {Worktree} worktree */
function worktreeLine({ path, branch, sessions, is_current, is_missing }) {
  const name = element(is_current ? "b" : "span", "", branch ?? "detached");
  const folder = element("span", "dim", dotted(lastName(path) !== branch && lastName(path), is_missing && "missing"));
  return line([name, " ", folder, small(sessions.join(", "))], "");
}

/** @type {(key: string, repository: Repository) => void} */
function drawRepository(key, repository) {
  const { changes, change_count, lines, branch_change, base, worktrees } = repository;
  drawIfChanged("branch", { ...repository, changes: [], branch_change: null }, heading);
  whole.draw(key, `The branch against ${base?.name}`, branch_change);
  uncommitted.draw(key, "Uncommitted", { files: changes, file_count: change_count, lines });
  drawIfChanged("worktrees", worktrees, (all) => (all.length > 1 ? section("Worktrees", all.map(worktreeLine)) : []));
}

/** @param {Pull} pull */
function pullLine({ number, title, state, is_draft, url, branch, conflicts, failing, ...checks }) {
  const name = `#${number} ${title}`;
  const link = url ? button(name, () => invoke("open_link", { url }), { className: "link", role: "link" }) : name;
  const about = small(dotted(is_draft ? "draft" : state.toLowerCase(), branch));
  const wrong = dotted(conflicts && "has conflicts", failing.length && `failing: ${failing.join(", ")}`);
  /** @type {(title: keyof typeof checks, className: string, mark: string) => HTMLElement | 0} */
  const tally = (title, className, mark) =>
    checks[title] && element("span", { className, title }, ` ${mark} ${checks[title]}`);
  const ended = [tally("passed", "added", "✓"), tally("failed", "removed", "✕")];
  const others = [tally("pending", "dim", "…"), tally("skipped", "dim", "–")];
  return line([link, about, small(wrong, "trouble")], "", ...ended, ...others);
}

/** @param {Pulls} pulls */
const pullSections = ({ pr, mine, problem }) => [
  ...section("Pull request", [pr && pullLine(pr), problem && paragraph(problem)]),
  ...section("Your open pull requests", mine.filter(({ number }) => number !== pr?.number).map(pullLine)),
];

/** @param {RepoCheckResult} check */
const checkLine = ({ name, ok, lines }) =>
  line([name, ...lines.map((said) => small(said))], ok ? "added" : "removed", ok ? "✓ passes" : "✕ fails");

/** @param {string} key */
function followSlowParts(key) {
  /** @type {<Answer>(id: keyof typeof PAUSES_MS, ask: () => Promise<Answer>, draw: (answer: Answer) => void) => void} */
  const start = (id, ask, draw) => {
    drawIfChanged(id, null, () => []);
    slowPolls.start(PAUSES_MS[id], ask, draw, (why) => drawIfChanged(id, why, () => [trouble(why)]));
  };
  const drawPulls = (/** @type {Pulls} */ pulls) => drawIfChanged("pulls", pulls, pullSections);
  const drawChecks = (/** @type {RepoCheckResult[]} */ checks) =>
    drawIfChanged("checks", checks, () => section("Checks", checks.map(checkLine)));
  const clearFailure = (/** @type {boolean} */ hasFetched) => hasFetched && drawIfChanged("fetch", null, () => []);
  slowPolls.stop();
  start("pulls", () => invoke("pulls", { key }), drawPulls);
  start("checks", () => invoke("repo_checks", { key }), drawChecks);
  start("fetch", () => invoke("fetch", { key }), clearFailure);
}

/** @param {string} why */
function showNoRepository(why) {
  drawIfChanged("branch", why, () => [element("p", "dim", why)]);
  byId("in-repository").hidden = true;
}

/** @param {string} key With an empty one, the view stops asking. */
export function follow(key) {
  polls.stop();
  slowPolls.stop();
  if (!key) return;
  let shownBranch = "";
  const draw = (/** @type {Repository} */ repository) => {
    byId("in-repository").hidden = false;
    drawRepository(key, repository);
    // The slow parts start over on another branch, which has another pull request.
    const branch = `${repository.root} ${repository.branch}`;
    if (branch !== shownBranch) followSlowParts(key);
    shownBranch = branch;
  };
  for (const { rows } of [whole, uncommitted]) rows.clear();
  showNoRepository("");
  polls.start(PAUSES_MS.repository, () => invoke("repository", { key }), draw, showNoRepository);
}
