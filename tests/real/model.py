"""A scripted stand-in for the Messages API, on loopback."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tool(name, /, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def bash(command, **more):
    return tool("Bash", command=command, **more)


class Model(ThreadingHTTPServer):
    """Answers each request with the next turn: a tool call, some text, or a function that gives one of those.

    A subagent whose prompt holds a key of `subagents` takes its turns from that list.
    """

    def __init__(self, turns, subagents=None):
        super().__init__(("127.0.0.1", 0), Endpoint)
        self.turns = list(turns)
        self.subagents = {key: list(own) for key, own in (subagents or {}).items()}
        self.requests = []  # the agent's own
        self.hits = 0  # of any kind
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_block(self, request):
        if not request.get("tools"):
            return {"type": "text", "text": "A title"}
        self.requests.append(request)
        opening = json.dumps(request["messages"][0])
        turns = next((own for key, own in self.subagents.items() if key in opening), self.turns)
        turn = turns.pop(0) if turns else "That is all."
        turn = turn() if callable(turn) else turn
        return {"type": "text", "text": turn} if isinstance(turn, str) else {**turn, "id": f"toolu_{uuid.uuid4().hex}"}

    def heard(self):
        """All the text that was ever sent to the model, each piece once."""
        pieces = {}
        for request in self.requests:
            pieces.update(dict.fromkeys(strings([m for m in request["messages"] if m["role"] != "assistant"])))
        return "\n".join(pieces)

    def results(self):
        """What each tool call gave back, in order."""
        blocks = (b for r in self.requests for m in r["messages"] if isinstance(m["content"], list) for b in m["content"])
        found = {block["tool_use_id"]: block["content"] for block in blocks if block["type"] == "tool_result"}
        return ["\n".join(strings(content)) for content in found.values()]


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.hits += 1
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        usage = {"input_tokens": 1, "output_tokens": 1}
        if "count_tokens" in self.path:
            return self.answer("application/json", json.dumps(usage))
        block = self.server.next_block(request)
        is_call = block["type"] == "tool_use"
        ending = {"stop_reason": "tool_use" if is_call else "end_turn"}
        head = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": request["model"], "usage": usage}
        if not request.get("stream"):
            return self.answer("application/json", json.dumps({**head, **ending, "content": [block]}))
        if is_call:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        else:
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        stream = [
            {"type": "message_start", "message": {**head, "content": []}},
            {"type": "content_block_start", "index": 0, "content_block": {**block, **empty}},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": usage},
            {"type": "message_stop"},
        ]
        self.answer("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in stream))

    def answer(self, kind, text):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """The tests say what matters."""
