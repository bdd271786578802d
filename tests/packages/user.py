"""A user with a new home folder, one project and no Rust, and the ways to install phasegate."""

import json
import shutil
import subprocess
from pathlib import Path

# Each way's shell line, and the command by which the user then runs phasegate.
INSTALLS = {
    "archive": ('tar -xzf "$DIST"/*.tar.gz -C ~/.local/bin phasegate', "phasegate"),
    "uv tool install": ('uv tool install "$DIST"/*.whl', "phasegate"),
    "pip in a virtualenv": (
        '.venv/bin/pip install --no-index "$DIST"/*.whl',
        ".venv/bin/phasegate",
    ),
    "npm i -g": ("npm i -g phasegate", "phasegate"),
    "npm i -g --ignore-scripts": ("npm i -g --ignore-scripts phasegate", "phasegate"),
    "npm i -g, from the files": ('npm i -g --offline "$DIST"/*.tgz', "phasegate"),
    "npm i -D": ("npm i -D phasegate", "npx phasegate"),
    "npm i -D --ignore-scripts": ("npm i -D --ignore-scripts phasegate", "npx phasegate"),
    "npm i -D, from the files": ('npm i -D --offline "$DIST"/*.tgz', "npx phasegate"),
    "pnpm add -D": ("pnpm add -D phasegate", "pnpm exec phasegate"),
}

TOOLS = ["git", "node", "npm", "npx", "pnpm", "uv"]


class User:
    def __init__(self, folder, dist, registry, python):
        self.home = folder / "home é"
        self.project = self.home / "my shop"
        self.project.mkdir(parents=True)
        (self.home / ".local/bin").mkdir(parents=True)
        tools = folder / "tools"
        tools.mkdir()
        for tool in TOOLS:
            (tools / tool).symlink_to(Path(shutil.which(tool)).resolve())
        (tools / "python3").symlink_to(Path(python).resolve())
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.home}/.local/bin:{tools}:/usr/bin:/bin",
            "DIST": str(dist),
            "UV_OFFLINE": "1",
            "npm_config_registry": registry,
            "npm_config_prefix": str(self.home / ".local"),
            "npm_config_audit": "false",
            "npm_config_update_notifier": "false",
        }
        self.sh("! command -v cargo && ! command -v phasegate")
        self.sh("git init -q && echo {} > package.json")
        (self.project / ".gitignore").write_text("node_modules\n.venv\n")

    def sh(self, line, stdin="", check=True, **env):
        done = subprocess.run(
            ["/bin/sh", "-c", line],
            cwd=self.project,
            env=self.env | env,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0 or not check, f"{line}\n{done.stdout}"
        return done.stdout

    def prepare(self, way):
        """Makes what the project would have had before."""
        if ".venv" in INSTALLS[way][0]:
            self.sh("python3 -m venv .venv")

    def set_up(self, way):
        """Installs phasegate, and starts a game that forbids writes. Gives the command."""
        install, phasegate = INSTALLS[way]
        self.sh(install)
        self.sh(f"{phasegate} init")
        self.sh(f"{phasegate} start ulysses --set test=true")
        return phasegate

    def hook_line(self):
        settings = json.loads((self.project / ".claude/settings.json").read_text())
        return settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def early_write(self):
        call = {"file_path": str(self.project / "cart.py"), "content": ""}
        event = {"hook_event_name": "PreToolUse", "cwd": str(self.project)}
        return json.dumps(event | {"tool_name": "Write", "tool_input": call})


def is_refusal(reply):
    return json.loads(reply)["hookSpecificOutput"]["permissionDecision"] == "deny"
