"""Each agent's payloads, for run.py.

The benchmark describes an event as Claude Code does. Each function here takes such an event, a
number that is new for each, and the id of its tool call, and gives what its agent would send.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

GEMINI_EVENTS = {
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "UserPromptSubmit": "BeforeAgent",
    "Stop": "AfterAgent",
}
GEMINI_TOOLS = {"Bash": "run_shell_command", "Read": "read_file", "Write": "write_file"}
STARTED = datetime.now(UTC)


def timestamp(number):
    moment = STARTED + timedelta(milliseconds=number)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def claude(event, number, call_id):
    return {"prompt_id": str(number), "tool_use_id": call_id, **event}


def codex(event, number, call_id):
    payload = {"turn_id": str(number), "model": "gpt-5.5", "permission_mode": "default", **event}
    if "tool_name" in event:
        payload["tool_use_id"] = call_id
    if event.get("tool_name") == "Read":
        payload["tool_name"] = "Bash"
        payload["tool_input"] = {"command": f"cat {event['tool_input']['file_path']}"}
    if event.get("tool_name") == "Write":
        write = event["tool_input"]
        lines = "".join(f"+{line}\n" for line in write["content"].splitlines())
        patch = f"*** Begin Patch\n*** Add File: {write['file_path']}\n{lines}*** End Patch\n"
        payload["tool_name"] = "apply_patch"
        payload["tool_input"] = {"command": patch}
    if event["hook_event_name"] == "PostToolUse":
        payload["tool_response"] = "Success."
    return payload


def gemini(event, number, call_id):
    payload = {"timestamp": timestamp(number), **event}
    payload["hook_event_name"] = GEMINI_EVENTS[event["hook_event_name"]]
    if "tool_name" in event:
        payload["tool_name"] = GEMINI_TOOLS[event["tool_name"]]
    if event["hook_event_name"] == "PostToolUse":
        payload["tool_response"] = {"llmContent": "Success.", "returnDisplay": "Success."}
    return payload


def copilot(event, number, call_id):
    payload = {"timestamp": timestamp(number), **event}
    if event.get("tool_name") == "Read":
        payload["tool_input"] = {"path": event["tool_input"]["file_path"]}
    if event.get("tool_name") == "Write":
        write = event["tool_input"]
        payload["tool_input"] = {"path": write["file_path"], "file_text": write["content"]}
    if event["hook_event_name"] == "PostToolUse":
        payload["tool_result"] = {"result_type": "success", "text_result_for_llm": "Success."}
    return payload


@dataclass(frozen=True)
class Host:
    name: str
    # For both `phasegate init` and `phasegate hook`.
    flags: tuple[str, ...]
    payload: Callable[[dict, int, str], dict]


CLAUDE = Host("Claude Code", (), claude)
OTHER_HOSTS = (
    Host("Codex", ("--agent", "codex"), codex),
    Host("Gemini CLI", ("--agent", "gemini"), gemini),
    Host("Copilot CLI", (), copilot),
)
