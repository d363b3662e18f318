#!/usr/bin/env python3
"""Times `status sessions` beside ripgrep, on generated sessions in a scratch HOME.

    scripts/isolated python3 benches/history.py target/release/status

With --huge it measures memory on a 1 GB session and two with a 30 MB prompt, and fails at 100 MB.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

WORDS = "the a to fix test build error file value return index server request cache user order total queue".split()
RARE = "zeppelin"
AGENTS = ["claude"] * 6 + ["codex", "codex", "pi", "omp", "gemini"]
PEAK_LIMIT_MB = 100
DICE = random.Random(1)


def prose(words: int) -> str:
    return "\n".join(" ".join(DICE.choices(WORDS, k=10)) for _ in range(words // 10))


def jsonl(*records: object) -> str:
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def turn(agent: str, cwd: str, prompt: str) -> str:
    """A prompt, a tool's output and an answer."""
    output, answer = prose(1200), prose(120)
    if agent == "claude":
        parts = [
            ("user", {"type": "text", "text": prompt}),
            ("user", {"type": "tool_result", "content": output}),
            ("assistant", {"type": "text", "text": answer}),
        ]
        messages = ({"type": role, "cwd": cwd, "message": {"role": role, "content": [part]}} for role, part in parts)
        return jsonl(*messages, {"type": "ai-title", "aiTitle": "A generated title"})
    if agent == "codex":
        items = [
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": prompt}]},
            {"type": "function_call_output", "output": output},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]},
        ]
        return jsonl(*({"type": "response_item", "payload": item} for item in items))
    if agent == "gemini":
        return jsonl(
            {"type": "user", "content": [{"text": prompt}]},
            {"type": "user", "content": [{"functionResponse": {"response": {"output": output}}}]},
            {"type": "gemini", "content": answer},
        )
    said = [("user", prompt), ("toolResult", output), ("assistant", answer)]
    contents = ({"role": role, "content": [{"type": "text", "text": text}]} for role, text in said)
    return jsonl(*({"type": "message", "message": content} for content in contents))


def start(agent: str, session: str, project: str) -> tuple[str, str]:
    """The file's path under HOME, and its header."""
    about = {"id": session, "cwd": f"/{project}"}
    if agent == "claude":
        return f".claude/projects/-{project}/{session}.jsonl", ""
    if agent == "codex":
        return f".codex/sessions/2026/01/{project[-2:]}/{session}.jsonl", jsonl({"type": "session_meta", "payload": about})
    if agent == "gemini":
        return f".gemini/tmp/{project}/chats/session-{session}.jsonl", jsonl({"sessionId": session})
    return f".{agent}/agent/sessions/--{project}--/{session}.jsonl", jsonl({"type": "session", **about})


def generate(home: Path, count: int, size: int) -> None:
    bodies = {agent: [turn(agent, "/elsewhere", prose(30)) for _ in range(50)] for agent in sorted(set(AGENTS))}
    for number in range(count):
        agent, project = AGENTS[number % len(AGENTS)], f"project{number % 40:02}"
        name, text = start(agent, str(uuid.UUID(int=DICE.getrandbits(128))), project)
        text += turn(agent, f"/{project}", prose(30))
        while len(text) < size:
            text += DICE.choice(bodies[agent])
        if number % 100 == 0:
            text += turn(agent, f"/{project}", f"what about the {RARE}?")
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)


def generate_huge(home: Path) -> None:
    """Written in pieces, since this script's own size counts in a child's peak."""
    folder = home / ".claude/projects/-huge"
    folder.mkdir(parents=True)
    body = "".join(turn("claude", "/huge", prose(30)) for _ in range(100))
    with (folder / "long.jsonl").open("w") as file:
        file.writelines(body for _ in range(10**9 // len(body)))
    before, after = turn("claude", "/huge", f"@ {RARE}").split("@")
    for name, piece in [("plain", "word " * 200), ("escaped", "word " * 197 + "<a-b>x</a-b> \\n")]:
        with (folder / f"{name}.jsonl").open("w") as file:
            file.writelines([before, *[piece] * (30 * 10**6 // len(piece)), after])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("status", type=Path, help="a release build")
    parser.add_argument("--sessions", type=int, default=2000)
    parser.add_argument("--kilobytes", type=int, default=250)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--huge", action="store_true")
    options = parser.parse_args()
    sessions = [str(options.status.resolve()), "sessions"]

    with tempfile.TemporaryDirectory(prefix="dotbar-bench-") as scratch:
        home = Path(scratch)
        environment = {"HOME": scratch, "PATH": "/usr/bin:/bin"}

        def measure(name: str, command: list[str], prepare: Callable[[], None] = lambda: None) -> float:
            walls, cpus, peak = [], [], 0
            for _ in range(options.runs):
                prepare()
                began = time.perf_counter()
                child = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)
                assert child.stdout and child.stdout.read(), f"{name} printed nothing"
                _, code, usage = os.wait4(child.pid, 0)
                walls.append(time.perf_counter() - began)
                child.returncode = code
                assert code == 0, f"{name} failed"
                cpus.append(usage.ru_utime + usage.ru_stime)
                peak = max(peak, usage.ru_maxrss)
            megabytes = peak / (1e6 if os.uname().sysname == "Darwin" else 1e3)
            wall, cpu = (1000 * statistics.median(times) for times in (walls, cpus))
            print(f"{name:34}{wall:8.0f}{cpu:8.0f}{megabytes:10.0f}", flush=True)
            return megabytes

        def forget() -> None:
            shutil.rmtree(home / ".cache", ignore_errors=True)

        # A child's peak counts from the fork, so it is never below this script's own size.
        print(f"{'median':34}{'ms':>8}{'CPU ms':>8}{'MB, max':>10}")
        if options.huge:
            generate_huge(home)
            listing = measure("first listing", [*sessions, "--json"], forget)
            search = measure("--grep, a rare word", [*sessions, "--json", "--grep", RARE], forget)
            assert max(listing, search) < PEAK_LIMIT_MB, f"the peak is not under {PEAK_LIMIT_MB} MB"
            return

        ripgrep = shutil.which("rg") or parser.error("ripgrep is not installed")
        generate(home, options.sessions, options.kilobytes * 1000)
        measure("first listing", [*sessions, "--json"], forget)
        measure("later listing", [*sessions, "--json"])
        measure("later listing, as a table", sessions)
        for kind, word in [("rare", RARE), ("common", "server")]:
            measure(f"--grep, a {kind} word", [*sessions, "--json", "--grep", word])
            measure(f"rg -iF -m1, a {kind} word", [ripgrep, "-uu", "-iF", "-m1", "-g", "*.jsonl", word, scratch])

        for arguments, expected in [([], options.sessions), (["--grep", RARE], -(-options.sessions // 100))]:
            found = len(json.loads(subprocess.check_output([*sessions, "--json", *arguments], env=environment)))
            assert found == expected, f"found {found} sessions, not {expected}"


if __name__ == "__main__":
    main()
