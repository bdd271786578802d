"""Claude Code, and the Messages API."""

import json
import uuid

from .client import Client
from .scripted_model import Call, event_stream, json_body


class Claude(Client):
    program = "claude"
    init_line = "phasegate init"
    ready_screen = "accept edits on"

    def configure(self):
        """Every `Project` starts with Claude Code's first-run questions answered."""

    def trust(self):
        """Those answers include the folder's trust."""

    def variables(self, model):
        return {"ANTHROPIC_BASE_URL": model.url}

    def headless_command(self, model, prompt):
        return ["claude", "-p", prompt, "--permission-mode=acceptEdits", "--allowedTools=Bash"]

    def terminal_command(self, model):
        return ["claude", "--permission-mode=acceptEdits"]

    def shell(self, line):
        return Call("Bash", {"command": line})

    def create(self, path, text):
        return Call("Write", {"file_path": self.absolute(path), "content": text})

    def edit(self, path, old, new):
        file = {"file_path": self.absolute(path)}
        return Call(
            "Edit", {**file, "old_string": old, "new_string": new}, after=Call("Read", file)
        )

    def delegate(self, prompt):
        return Call("Agent", {"description": "Help", "prompt": prompt, "run_in_background": False})

    def response(self, path, request, turn):
        usage = {"input_tokens": 1, "output_tokens": 1}
        if "count_tokens" in path:
            return json_body(usage)

        unique = uuid.uuid4().hex
        if isinstance(turn, Call):
            start = {"type": "tool_use", "id": f"toolu_{unique}", "name": turn.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}
            stop_reason = "tool_use"
        else:
            start = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": turn.text}
            stop_reason = "end_turn"
        message = {
            "id": f"msg_{unique}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "usage": usage,
        }
        return event_stream(
            [
                {"type": "message_start", "message": message},
                {"type": "content_block_start", "index": 0, "content_block": start},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
                {"type": "message_stop"},
            ]
        )


class ClaudeInSandbox(Claude):
    """With every command in the Bash sandbox, and no way out of it."""

    def configure(self):
        sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
        self.put_in_home(".claude/settings.json", json.dumps({"sandbox": sandbox}))
