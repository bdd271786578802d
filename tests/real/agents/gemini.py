"""Gemini CLI, and the Gemini API."""

import json

from .client import DUMMY_KEY, Client
from .scripted_model import Call, event_stream, json_body

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    # With no model named, the client would ask one which to use.
    "model": {"name": "gemini-3.1-pro-preview"},
}


class Gemini(Client):
    program = "gemini"
    init_line = "phasegate init --agent gemini"
    ready_screen = "Type your message"

    def configure(self):
        self.put_in_home(".gemini/settings.json", json.dumps(SETTINGS))

    def trust(self):
        folders = {str(self.project.root): "TRUST_FOLDER"}
        self.put_in_home(".gemini/trustedFolders.json", json.dumps(folders))

    def variables(self, model):
        return {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": DUMMY_KEY}

    def headless_command(self, model, prompt):
        return ["gemini", "--yolo", "-p", prompt]

    def terminal_command(self, model):
        return ["gemini", "--yolo"]

    def shell(self, line):
        return Call("run_shell_command", {"command": line})

    def create(self, path, text):
        return Call("write_file", {"file_path": path, "content": text})

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return Call("replace", {"file_path": path, **change})

    def delegate(self, prompt):
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})

    def subagent_ending(self):
        return [Call("complete_task", {"result": {"response": "Done."}})]

    def messages(self, request):
        return request["contents"]

    def is_from_model(self, message):
        return message["role"] == "model"

    def response(self, path, request, turn):
        if isinstance(turn, Call):
            part = {"functionCall": {"name": turn.tool, "args": turn.arguments}}
        else:
            part = {"text": turn.text}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 1, "totalTokenCount": 2}
        answer = {"candidates": [candidate], "usageMetadata": usage}
        if "alt=sse" in path:
            return event_stream([answer])
        return json_body(answer)
