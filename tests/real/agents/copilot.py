"""Copilot CLI in its offline mode, and the Chat Completions API."""

import fcntl
import json
import os
import shutil
import uuid
from pathlib import Path

from .client import DUMMY_KEY, PATIENCE, Client
from .patch import add_file, patch, update_file
from .scripted_model import Call, event_stream, json_body

# What `phasegate init` wrote in release 0.1.0.
RELEASED_SETUP = Path(__file__).parent / "released-setup"


class Copilot(Client):
    """In a project that was set up for Claude Code, whose hooks Copilot CLI runs too."""

    program = "copilot"
    init_line = "phasegate init"
    blocked_exit_code = 1
    ready_screen = "/ commands"
    model_name = "claude-sonnet-4.5"

    def configure(self):
        self.put_in_home(".copilot/config.json", json.dumps({"banner": "never"}))
        self.project.env["COPILOT_OFFLINE"] = "true"
        self.project.env["COPILOT_AUTO_UPDATE"] = "false"
        self.unpack()

    def unpack(self):
        """The client unpacks 200 MB at its first start, so all the tests share one copy."""
        cache = Path(os.environ["COPILOT_CACHE"])
        self.project.env["COPILOT_CACHE_HOME"] = str(cache)
        cache.mkdir(exist_ok=True)
        with (cache / "unpacked").open("a") as marker:
            fcntl.flock(marker, fcntl.LOCK_EX)
            if os.fstat(marker.fileno()).st_size == 0:
                marker.write(self.project.sh("copilot --version"))

    def trust(self):
        config = {"banner": "never", "trustedFolders": [str(self.project.root)]}
        self.put_in_home(".copilot/config.json", json.dumps(config))

    def variables(self, model):
        return {
            "COPILOT_MODEL": self.model_name,
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        }

    def headless_command(self, model, prompt):
        return ["copilot", "--allow-all-tools", "-p", prompt]

    def terminal_command(self, model):
        return ["copilot", "--allow-all-tools"]

    def shell(self, line):
        return Call("bash", {"command": line, "description": "Run it", "initial_wait": PATIENCE})

    def create(self, path, text):
        call = Call("create", {"path": self.absolute(path), "file_text": text})
        folder = Path(path).parent
        # The tool makes no folders.
        if not (self.project.root / folder).exists():
            call.after = self.shell(f"mkdir -p {folder}")
        return call

    def edit(self, path, old, new):
        return Call("edit", {"path": self.absolute(path), "old_str": old, "new_str": new})

    def delegate(self, prompt):
        agent = {"agent_type": "general-purpose", "name": "help", "description": "Help"}
        return Call("task", {**agent, "prompt": prompt})

    def response(self, path, request, turn):
        unique = uuid.uuid4().hex
        if isinstance(turn, Call):
            arguments = turn.arguments
            if not isinstance(arguments, str):
                arguments = json.dumps(arguments)
            function = {"name": turn.tool, "arguments": arguments}
            call = {"index": 0, "id": f"call_{unique}", "type": "function", "function": function}
            message = {"role": "assistant", "content": "", "tool_calls": [call]}
            choice = {"index": 0, "finish_reason": "tool_calls"}
        else:
            message = {"role": "assistant", "content": turn.text}
            choice = {"index": 0, "finish_reason": "stop"}
        head = {"id": f"chat_{unique}", "created": 0, "model": request["model"]}
        if request.get("stream"):
            choice["delta"] = message
            return event_stream([{**head, "object": "chat.completion.chunk", "choices": [choice]}])
        choice["message"] = message
        return json_body({**head, "object": "chat.completion", "choices": [choice]})


class CopilotPatching(Copilot):
    """With a GPT-5 model, which writes files by patches."""

    model_name = "gpt-5.4"

    def apply_patch(self, text):
        return Call("apply_patch", text)

    def create(self, path, text):
        return self.apply_patch(patch(add_file(path, text)))

    def edit(self, path, old, new):
        return self.apply_patch(patch(update_file(path, old, new)))


class CopilotAlone(Copilot):
    """In a project with no files for Claude Code."""

    init_line = "phasegate init --agent copilot"


class CopilotAfterUpgrade(Copilot):
    """In a project that release 0.1.0 set up, and nobody has touched since."""

    def install(self):
        folder = self.project.root / ".claude"
        shutil.copytree(RELEASED_SETUP / "commands", folder / "commands")
        shutil.copy(RELEASED_SETUP / "settings.json", folder / "settings.json")
        shutil.copy(RELEASED_SETUP / "settings.json", folder / "settings.local.json")
        shutil.copy(RELEASED_SETUP / "phasegate.toml", self.project.root)
