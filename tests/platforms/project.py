"""A scratch project, which a test drives as a person at a terminal and as an agent's hooks."""

import contextlib
import itertools
import json
import subprocess

# It uses only the shell's own commands, since that is all there is under wine.
PASSES_ONCE_FIXED = 'read -r line < src/app.py; [ "$line" = fixed ]'

GAME = """
name = "own"
notes = "notes"

[[phase]]
name = "one"
write = ["tests/**", "caf\u00e9/**", "!tests/frozen/**"]
deny_commands = ["git push"]
gated_commands = ["git commit"]

[[phase.criteria]]
id = "tests"
type = "command_success"
command = '''{command}'''
timeout = "{timeout}"

[[phase]]
name = "two"
write = []

[[phase.criteria]]
id = "done"
type = "file_exists"
path = "notes/done.md"
"""


class Project:
    """`folder` is where this process finds it, and `path` is where the binary does."""

    def __init__(self, system, folder):
        self.system = system
        self.folder = folder
        self.path = system.sees(folder)
        self.ids = itertools.count()
        for name in ["src/app.py", "tests/test_app.py", "tests/frozen/test_old.py"]:
            self.put(name, "old\n")

    def put(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def git(self, *args):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        line = ["git", *author, *args]
        subprocess.run(line, cwd=self.folder, env=self.system.environment, check=True)

    def play(self, command=PASSES_ONCE_FIXED, timeout="10m", manifest=""):
        """Starts a game in which only tests may be written, and commits wait for `command`."""
        game = GAME.format(command=command, timeout=timeout)
        self.put(".claude/games/own.toml", game)
        self.put("phasegate.toml", manifest)
        self.git("init", "--quiet", "--template=")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=First")
        self.cli("start", "own")
        return self

    def start(self, *args, **variables):
        return self.system.start(args, self.folder, variables)

    def cli(self, *args, code=0, stdin="", **variables):
        process = self.start(*args, **variables)
        printed = b"".join(process.communicate(stdin.encode(), timeout=120)).decode()
        assert process.returncode == code, printed
        return printed

    def status(self):
        return json.loads(self.cli("status", "--json"))

    def event(self, name, agent="claude", **fields):
        payload = {"hook_event_name": name, "session_id": "one", "cwd": self.path} | fields
        return self.cli("hook", "--agent", agent, stdin=json.dumps(payload))

    def tool_call(self, tool, tool_input):
        return {"tool_name": tool, "tool_input": tool_input, "tool_use_id": str(next(self.ids))}

    def refusal(self, tool, tool_input, event="PreToolUse", **fields):
        """Why the call is refused, or nothing."""
        reply = json.loads(self.event(event, **self.tool_call(tool, tool_input), **fields) or "{}")
        specific = reply.get("hookSpecificOutput", reply)
        return specific.get("permissionDecisionReason") or reply.get("reason", "")

    def refusal_of_write(self, path, **fields):
        return self.refusal("Write", {"file_path": path, "content": "new\n"}, **fields)

    def refusal_of_line(self, line, tool="Bash", **fields):
        return self.refusal(tool, {"command": line}, **fields)

    @contextlib.contextmanager
    def running(self, line, tool="Bash"):
        """The body does the call's work. Afterwards the list holds the reply to the call's end."""
        call = self.tool_call(tool, {"command": line})
        assert "deny" not in self.event("PreToolUse", **call)
        replies = []
        yield replies
        replies.append(self.event("PostToolUse", **call, tool_response={}))
