#!/usr/bin/env python3
"""Times whole hook processes against their floors and four peers, and prints the tables of docs/speed.md.

    benches/run.py [hooks] [peers] [trees]      the default is all three

PHASEGATE_BIN names a binary to time in place of a fresh build. PHASEGATE_OLDER_BIN names an earlier release, whose
rows then stand beside ours, under Claude Code's payloads.

It needs Linux, cargo, git and GNU time; for the peers, npm and venv too. All that it fetches goes below target/.
"""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from hosts import CLAUDE, OTHER_HOSTS, Host

TOP = Path(__file__).resolve().parents[1]
BINARY = os.path.abspath(os.environ.get("PHASEGATE_BIN", TOP / "target/release/phasegate"))
OLDER_BINARY = os.environ.get("PHASEGATE_OLDER_BIN")
PEERS = TOP / "target/tools/peers"
SCRATCH = Path(tempfile.mkdtemp(prefix="phasegate-bench-"))
ENV = {"PATH": os.environ["PATH"], "HOME": str(SCRATCH)}
IDS = itertools.count()

READ_ONLY = "cd src && rg -n 'fn total' . 2>&1 | head -20; git log --oneline -5"
# phasegate and both native peers refuse this line. It is only judged, never run.
DESTRUCTIVE = "shred src/0/0/file0.ts"
SOURCE = "".join(f"export const value{n} = compute(items[{n}], {{ retries: {n % 5}, label: 'row {n}' }});\n" for n in range(200))
SHAPES = [r"\bas any{}\b", r"console\.log{}\(", r"(?i)todo{}:", r"^\s*debugger{};?$", r"\bparseInt{}\([^,)]+\)"]
RULES = "".join(
    f"[[rule]]\nid = 'rule-{n}'\nfiles = ['**/*.ts']\npattern = '{SHAPES[n % 5].format(n)}'\nseverity = 'block'\nmessage = 'Not this.'\n"
    for n in range(50)
)


@dataclass
class Subject:
    """A phasegate binary under one agent's payloads. `suffix` tells its rows from the others'."""

    suffix: str
    binary: str
    host: Host

    @property
    def hook(self):
        return [self.binary, "hook", *self.host.flags]

    def case(self, name, folder, event, says=None, **more):
        return Case(name + self.suffix, folder, event, says, self.hook, host=self.host, **more)


OURS = Subject("", BINARY, CLAUDE)
VERSIONS = [OURS]
if OLDER_BINARY:
    VERSIONS.append(Subject(" (older binary)", os.path.abspath(OLDER_BINARY), CLAUDE))
SUBJECTS = VERSIONS + [Subject(f" ({host.name})", BINARY, host) for host in OTHER_HOSTS]


def sh(line, folder):
    subprocess.run(line, shell=True, cwd=folder, env=ENV, check=True, stdout=subprocess.DEVNULL)


def project(subject, manifest="", start=False, files=20):
    folder = SCRATCH / f"project{next(IDS)}"
    for n in range(files):
        path = folder / "src" / str(n // 1000) / str(n // 50 % 20) / f"file{n}.ts"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"export const value = {n};\n" * 40)
    (folder / "phasegate.toml").write_text(f"vars.test = 'true'\n{manifest}")
    init = " ".join([subject.binary, "init", *subject.host.flags])
    sh(f"git init -q && {init} && git add -A && git -c gc.auto=0 -c user.name=b -c user.email=b@example.invalid commit -qm first", folder)
    if start:
        sh(f"{subject.binary} start ulysses", folder)
    return folder


def bash(line, event="PreToolUse"):
    return {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": line}}


def write(content):
    return {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "src/new.ts", "content": content}}


class Case:
    """A process to time. `says` must be in its output; if it is None, the output must be empty."""

    def __init__(self, name, folder, event, says, argv, before=None, call=None, host=CLAUDE, exit_code=0):
        self.name, self.folder, self.event, self.says, self.before, self.call = name, folder, event, says, before, call
        self.argv, self.times = [shutil.which(argv[0]), *argv[1:]], []
        self.host = host
        self.exit_code = exit_code

    def floor(self):
        return Case("cat", self.folder, self.event, "session_id", ["cat"], host=self.host)

    def run(self, wrapper=()):
        if self.before:
            self.before()
        # Each event is a new one, or it would be taken for a second delivery and not be logged.
        number = next(IDS)
        fields = self.host.payload(self.event, number, self.call or str(number))
        (SCRATCH / "in").write_text(json.dumps({"session_id": "bench", "cwd": str(self.folder), **fields}))
        os.chdir(self.folder)
        reader, writer = os.pipe()
        with open(SCRATCH / "in") as payload, open(reader) as output:
            argv, streams = [*wrapper, *self.argv], [(os.POSIX_SPAWN_DUP2, payload.fileno(), 0), (os.POSIX_SPAWN_DUP2, writer, 1)]
            start = time.perf_counter()
            status = os.waitpid(os.posix_spawn(argv[0], argv, ENV, file_actions=streams), 0)[1]
            elapsed = time.perf_counter() - start
            os.close(writer)
            said = output.read()
        assert os.waitstatus_to_exitcode(status) == self.exit_code, f"{self.name} failed"
        return elapsed * 1000, said

    def checked(self):
        elapsed, said = self.run()
        assert (self.says in said) if self.says is not None else said == "", f"{self.name} answered {said!r}"
        return elapsed

    def megabytes(self):
        self.run([shutil.which("time"), "--quiet", "-f", "%M", "-o", str(SCRATCH / "memory")])
        return int((SCRATCH / "memory").read_text()) / 1024

    @property
    def median(self):
        return statistics.median(self.times)


def race(title, pairs, rounds):
    """Times each case beside its floor, in turns, so that a noisy moment hits all alike."""
    cases = list(dict.fromkeys(case for pair in pairs for case in pair[:2]))
    for case in cases * 2:
        case.run()
    for _ in range(rounds):
        for case in cases:
            case.times.append(case.checked())
    print(f"\n| {title} | median | P95 | floor | ratio | target | memory |\n|---|--:|--:|--:|--:|--:|--:|")
    for case, floor, target in pairs:
        p95, ratio = statistics.quantiles(case.times, n=20)[-1], case.median / floor.median
        verdict = "" if not target else f"{target}x" if round(ratio, 2) <= target else f"{target}x, **missed**"
        print(f"| {case.name} | {case.median:.2f} ms | {p95:.2f} ms | {floor.median:.2f} ms | {ratio:.2f}x | {verdict} | {case.megabytes():.1f} MB |")


def aged(subject):
    """A project with 1,000 past runs and 100,000 logged events, and one more run under way."""
    folder = project(subject)
    for _ in range(1000):
        sh(f"{subject.binary} start ulysses && {subject.binary} abort", folder)
    sh(f"{subject.binary} start ulysses", folder)
    subject.case("", folder, bash(READ_ONLY)).run()
    log = folder / ".game-state/log.jsonl"
    log.write_text(log.read_text() * 100_000)
    return folder


def hook_cases(subject):
    """Each with its target, the most common first."""
    idle, run, ruled = project(subject), project(subject, start=True), project(subject, RULES)
    case = subject.case
    assert "rule-7" in case("", ruled, write(SOURCE + "// TODO7: x")).run()[1]
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}
    cases = [
        (case("no run and no rules", idle, bash(READ_ONLY)), 1.3),
        (case("a read-only shell line in a run", run, bash(READ_ONLY)), 1.5),
        (case("the same after 100,000 events and 1,000 runs", aged(subject), bash(READ_ONLY)), 1.5),
        (case("a refusal with its missing list", run, write("x"), "Root cause documented"), 2),
        (case("a prompt with state injected", run, prompt, "reconnaissance"), 2),
        (case("50 pattern rules, before a 200-line Write", ruled, write(SOURCE)), 2.5),
        (case("50 pattern rules, after it", ruled, {**write(SOURCE), "hook_event_name": "PostToolUse"}), 2.5),
        (case("50 pattern rules, one of which refuses", ruled, write(SOURCE + "x as any5\n"), "rule-5"), 2.5),
    ]
    if subject.host is CLAUDE:
        cases.append((Case("the status line" + subject.suffix, run, {}, "0/3 met", [subject.binary, "statusline"]), 2))
    return cases


def hooks():
    rows = []
    for alike in itertools.zip_longest(*map(hook_cases, SUBJECTS)):
        rows += filter(None, alike)
    race("against `cat`", [(case, case.floor(), target) for case, target in rows], 1000)


def native_peers():
    """Guards that are compiled programs, as phasegate is. All get the same two shell lines."""
    if not (PEERS / "bin/rippy").exists():
        crates = ["cc-toolgate@0.6.3", "rippy-cli@0.2.6"]
        subprocess.run(["nice", "cargo", "install", "--quiet", "--locked", "--root", PEERS, *crates], check=True)
    # Without a rule of its own, rippy would only ask.
    (SCRATCH / ".rippy").mkdir()
    (SCRATCH / ".rippy/config.toml").write_text("[[rules]]\naction = 'deny'\ncommand = 'shred'\nmessage = 'Not this.'\n")
    passing, refused = [], []
    for subject in SUBJECTS:
        folder = project(subject, start=True)
        passing.append(subject.case("phasegate, a passing line", folder, bash(READ_ONLY)))
        refused.append(subject.case("phasegate, a refused line", folder, bash(DESTRUCTIVE), "is not allowed yet"))
    theirs = project(OURS)
    sh("rm -r .claude", theirs)
    for name, argv, refusal_code in [
        ("cc-toolgate 0.6.3", [str(PEERS / "bin/cc-toolgate")], 0),
        ("rippy-cli 0.2.6", [str(PEERS / "bin/rippy"), "--mode", "claude"], 2),
    ]:
        passing.append(Case(f"{name}, a passing line", theirs, bash(READ_ONLY), '"permissionDecision":"allow"', argv))
        refused.append(Case(f"{name}, a refused line", theirs, bash(DESTRUCTIVE), '"permissionDecision":"deny"', argv, exit_code=refusal_code))
    race("native peers, against `cat`", [(case, case.floor(), None) for case in passing + refused], 1000)


def interpreted_peers():
    if not (PEERS / "bin/prusik").exists():
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", PEERS, "cc-safety-net@2.4.5"], check=True)
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
        subprocess.run([PEERS / "bin/pip", "install", "--quiet", "--disable-pip-version-check", "prusik==0.230.0"], check=True)
    ours, theirs = project(OURS, start=True), project(OURS)
    sh(f"rm -r .claude && git -c user.name=b -c user.email=b@example.invalid commit -qam bare && PATH={PEERS}/bin:$PATH prusik init", theirs)
    (theirs / ".sprint").mkdir(exist_ok=True)
    (theirs / ".sprint/state.json").write_text('{"phase": "scoping", "feature": "bench"}')
    tools = [
        ("phasegate", ours, OURS.hook, write("x")),
        ("cc-safety-net 2.4.5", theirs, [str(PEERS / "node_modules/.bin/cc-safety-net"), "hook", "--claude-code"], bash("git reset --hard")),
        ("prusik 0.230.0", theirs, [str(PEERS / "bin/prusik"), "gate", "pre-tool"], write("x")),
    ]
    cases = []
    for name, folder, argv, forbidden in tools:
        cases += [Case(f"{name}, a pass", folder, bash(READ_ONLY), None, argv), Case(f"{name}, a refusal", folder, forbidden, "deny", argv)]
    race("interpreted peers, against `cat`", [(case, case.floor(), None) for case in cases], 60)


def peers():
    native_peers()
    interpreted_peers()


def first_starts(subject, folder):
    """Times a first `start` with the files on disk only, then one with them in the page cache. That run stays open."""

    def timed():
        start = time.perf_counter()
        sh(f"{subject.binary} start ulysses", folder)
        elapsed = time.perf_counter() - start
        return f"{elapsed:.2f} s" + (", **missed**" if elapsed > 5 else "")

    for path in folder.glob("src/**/*.ts"):
        with open(path) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    from_disk = timed()
    sh(f"{subject.binary} abort && rm -r .game-state", folder)
    return from_disk, timed()


def trees():
    pairs, starts = [], []
    for files, subject in itertools.product((10_000, 100_000), VERSIONS):
        watched, budgeted = project(subject, files=files), project(subject, "[budget]", files=files)
        os.sync()  # or the run's one fsync waits for all the files that were just made
        time.sleep(3)  # files that were only just written are hashed each time
        starts.append(f"| {files:,} files{subject.suffix} | " + " | ".join(first_starts(subject, watched)) + " |")
        sh(f"{subject.binary} budget", budgeted)
        first = subject.case("", watched, bash("make"), call="call")
        second = subject.case("", watched, bash("make", "PostToolUse"), call="call")
        edit = lambda folder=budgeted: (folder / "src/new.ts").write_text(f"{next(IDS)}\n")
        for case in [
            subject.case(f"a watch's first look, {files:,} files", watched, first.event, before=second.run, call="call"),
            subject.case(f"a watch's second look, {files:,} files", watched, second.event, before=first.run, call="call"),
            subject.case(f"a budget update, {files:,} files", budgeted, bash("make", "PostToolUse"), before=edit),
        ]:
            pairs.append((case, Case("git status", case.folder, {}, "On branch", ["git", "status"]), 1.5))
        first.run()
        (watched / "sly.ts").write_text("x")
        assert "Breach" in second.run()[1]
        (watched / "sly.ts").unlink()
    race("against `git status`", pairs, 30)
    print("\n| a first `start`, within 5 s | from disk | from the page cache |\n|---|--:|--:|", *starts, sep="\n")


if __name__ == "__main__":
    try:
        if "PHASEGATE_BIN" not in os.environ:
            subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=TOP, check=True)
        for part in sys.argv[1:] or ["hooks", "peers", "trees"]:
            {"hooks": hooks, "peers": peers, "trees": trees}[part]()
    finally:
        shutil.rmtree(SCRATCH)
