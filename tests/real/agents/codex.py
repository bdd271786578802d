"""Codex, and the Responses API. The model's commands run in Codex's own sandbox."""

import json
import re
import subprocess
import uuid

from .client import DUMMY_KEY, PATIENCE, Client
from .patch import add_file, patch, update_file
from .scripted_model import Call, event_stream

CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, remote_plugin = false, daemon_updates = false }
# The terminal UI would open with an offer of a newer model.
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
# The project is below /tmp, and must get no more room than it would elsewhere.
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
env_key = "SCRIPTED_MODEL_KEY"
request_max_retries = 0
stream_max_retries = 0
"""

PATIENCE_MS = PATIENCE * 1000


class Codex(Client):
    """With a model that calls its tools directly."""

    program = "codex"
    init_line = "phasegate init --agent codex"
    sigil = "$"
    prints_answers = False
    refused_command_notice = "UserPromptSubmit Blocked"
    ready_screen = r"GPT-\S+ .*·"
    flags = ("--model", "gpt-5.5")

    def configure(self):
        no_model = f'base_url = "{self.project.no_model_url}"\n'
        self.put_in_home(".codex/config.toml", CONFIG + no_model)

    def trust(self):
        self.trust_folder()
        self.trust_hooks()

    def trust_folder(self):
        self.add_setting("projects", str(self.project.root), "trust_level", "trusted")

    def trust_hooks(self):
        """Records what Codex does when a person has reviewed the hooks."""
        for hook in self.listed_hooks():
            self.add_setting("hooks.state", hook["key"], "trusted_hash", hook["currentHash"])

    def add_setting(self, table, entry, key, value):
        with (self.project.home / ".codex/config.toml").open("a") as config:
            config.write(f"\n[{table}.{json.dumps(entry)}]\n{key} = {json.dumps(value)}\n")

    def listed_hooks(self):
        about_us = {"clientInfo": {"name": "tests", "version": "1"}}
        requests = [
            {"id": 1, "method": "initialize", "params": about_us},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project.root)]}},
        ]
        with subprocess.Popen(
            ["codex", "app-server"],
            cwd=self.project.root,
            env=self.project.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            # The server drops its work when its input ends, so that stays open until it answers.
            for request in requests:
                print(json.dumps(request), file=server.stdin, flush=True)
            for line in server.stdout:
                message = json.loads(line)
                if message.get("id") == 2:
                    return message["result"]["data"][0]["hooks"]
        raise AssertionError("codex app-server did not list the hooks")

    def variables(self, model):
        return {"SCRIPTED_MODEL_KEY": DUMMY_KEY}

    def options(self, model):
        return [*self.flags, "--config", f'model_providers.scripted.base_url="{model.url}/v1"']

    def headless_command(self, model, prompt):
        return ["codex", "exec", *self.options(model), prompt]

    def terminal_command(self, model):
        return ["codex", "--no-daemon", "--no-alt-screen", *self.options(model)]

    def shell(self, line):
        return Call("exec_command", {"cmd": line})

    def apply_patch(self, text):
        return Call("apply_patch", text)

    def create(self, path, text):
        return self.apply_patch(patch(add_file(path, text)))

    def edit(self, path, old, new):
        return self.apply_patch(patch(update_file(path, old, new)))

    def delegate(self, prompt):
        return Call("spawn_agent", {"message": prompt}, namespace="multi_agent_v1")

    def wait_call(self, result):
        command = re.search(r"Process running with session ID (\d+)", result)
        if command:
            return Call(
                "write_stdin", {"session_id": int(command[1]), "yield_time_ms": PATIENCE_MS}
            )
        agent = re.search(r'"agent_id":"([^"]+)","nickname"', result)
        if agent:
            arguments = {"targets": [agent[1]], "timeout_ms": PATIENCE_MS}
            return Call("wait_agent", arguments, namespace="multi_agent_v1")
        return None

    def is_agent_request(self, request):
        # Only the request for a title asks for an answer in a set format.
        return "format" not in request.get("text", {})

    def messages(self, request):
        return request["input"]

    def is_from_model(self, message):
        is_call = message["type"] in ("function_call", "custom_tool_call")
        return is_call or message.get("role") == "assistant"

    def response(self, path, request, turn):
        unique = uuid.uuid4().hex
        if isinstance(turn, Call):
            item = {"call_id": f"call_{unique}", "name": turn.tool, "namespace": turn.namespace}
            if isinstance(turn.arguments, str):
                item.update(type="custom_tool_call", input=turn.arguments)
            else:
                item.update(type="function_call", arguments=json.dumps(turn.arguments))
        else:
            content = [{"type": "output_text", "text": turn.text}]
            item = {"id": f"msg_{unique}", "type": "message", "role": "assistant"}
            item["content"] = content
        response = {"id": f"resp_{unique}"}
        return event_stream(
            [
                {"type": "response.created", "response": response},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": response},
            ]
        )


class CodexInCodeMode(Codex):
    """With Codex's default model, which calls its tools from JavaScript."""

    flags = ()

    def cell(self, code):
        return Call("exec", f'// @exec: {{"yield_time_ms": {PATIENCE_MS}}}\n{code}')

    def shell(self, line):
        return self.cell(f"""
            let result = await tools.exec_command({{cmd: {json.dumps(line)}}});
            text(result.output);
            while (result.session_id) {{
                result = await tools.write_stdin({{session_id: result.session_id}});
                text(result.output);
            }}
        """)

    def apply_patch(self, text):
        return self.cell(f"text(await tools.apply_patch({json.dumps(text)}));")

    def delegate(self, prompt):
        arguments = {"task_name": "help", "message": prompt, "fork_turns": "none"}
        return Call("spawn_agent", arguments, namespace="collaboration")

    def wait_call(self, result):
        if '{"task_name":' in result:
            return Call("wait_agent", {"timeout_ms": PATIENCE_MS}, namespace="collaboration")
        return None


class CodexPatchingInShell(Codex):
    """With a model that gives its patches to the shell."""

    def apply_patch(self, text):
        return self.shell(f"apply_patch <<'END'\n{text}END")
