"""Scratch projects under the real Claude Code, with a throw-away home folder and a dummy key.

CLAUDE_BIN and PHASEGATE_BIN name the two programs. `.ci/run` sets them, and leaves the tests no network but loopback.
"""

import json
import os
import re
import socket
import subprocess
import time
from pathlib import Path

import pytest
from model import Model, tool

REPOSITORY = Path(__file__).resolve().parents[2]
KEY = "sk-ant-no-such-key-for-a-scripted-model"
SOURCES = ("cart.py", "cart.js", "cart.go", "src/lib.rs")


def note_text(name, source="cart.py"):
    """A sample note, whose root cause cites the project's own source file."""
    text = (REPOSITORY / "tests/ulysses-notes" / name).read_text()
    return text.replace("src/cart.py, line 2", f"{source}, line 1")


class Project:
    def __init__(self, folder):
        self.root, self.home, programs = folder / "shop", folder / "home", folder / "bin"
        for path in (self.root, self.home / ".claude", programs):
            path.mkdir(parents=True)
        for name in ("claude", "phasegate"):
            (programs / name).symlink_to(Path(os.environ[f"{name.upper()}_BIN"]).resolve())
        first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(self.root): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude/.claude.json").write_text(json.dumps(first_run))
        (self.home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")
        # A client that is given no model gets a port of our own, on which nothing listens.
        self.closed_port = socket.socket()
        self.closed_port.bind(("127.0.0.1", 0))
        self.no_model_url = f"http://127.0.0.1:{self.closed_port.getsockname()[1]}"
        self.env = {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.no_model_url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
            "DISABLE_AUTOUPDATER": "1",
        }

    def put(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text)

    def read(self, path):
        return (self.root / path).read_text()

    def sh(self, line, code=0):
        """Runs a line as the person, in another terminal."""
        done = subprocess.run(line, shell=True, cwd=self.root, env=self.env, text=True, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def begin(self, files, init=True):
        self.put(files)
        self.sh(f"git init -q -b main && {'phasegate init' if init else 'true'} && git add -A && git commit -qm first")

    def status(self):
        return json.loads(self.sh("phasegate status --json"))

    def write(self, path, content):
        return tool("Write", file_path=str(self.root / path), content=content)

    def rewrite(self, path, content):
        """Claude Code writes an existing file only after reading it."""
        return [tool("Read", file_path=str(self.root / path)), self.write(path, content)]

    def notes(self, *names):
        source = next(filter(lambda path: (self.root / path).exists(), SOURCES), "cart.py")
        return [self.write(f".ulysses-protocol/{name}", note_text(name, source)) for name in names]

    def ask(self, prompt, turns=(), subagents=None, allow="Bash,Monitor,Skill", folder="."):
        """One `claude -p`. Gives the model, with what the person was shown in `shown`."""
        model = Model(turns, subagents)
        done = subprocess.run(
            ["claude", "-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", allow],
            cwd=self.root / folder,
            env=self.against(model),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        model.shutdown()
        assert done.returncode == 0, done.stdout + done.stderr
        model.shown = done.stdout
        return model

    def against(self, model):
        return {**self.env, "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{model.server_port}"}


class Screen:
    """An interactive session under tmux."""

    def __init__(self, project, model, line="claude --permission-mode acceptEdits"):
        self.project, self.env = project, project.against(model)
        self.tmux("new-session", "-d", "-x", "120", "-y", "150", line)

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.project.home / "tmux", *words]
        return subprocess.run(command, cwd=self.project.root, env=self.env, capture_output=True, text=True).stdout

    def shows(self, pattern):
        for _ in range(300):
            if re.search(pattern, text := self.tmux("capture-pane", "-p")):
                return text
            time.sleep(0.2)
        raise AssertionError(f"{pattern!r} never showed in:\n{text}")

    def type(self, line):
        self.tmux("send-keys", "-l", line)
        self.shows(re.escape(line[-12:]))
        time.sleep(0.5)  # or Enter is taken for part of a paste
        self.tmux("send-keys", "Enter")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path.resolve())
