"""Local stand-ins for model providers, shaped as their API references give them."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SPEC = Path(__file__).with_name("postcard.md")
DROP = object()


def whole_prompt(request):
    shared = "".join(block["text"] for block in request.get("system", []))
    return shared + request["messages"][0]["content"]


class Server:
    """Answers each request with respond(request): (status, body[, headers]), or DROP."""

    def __init__(self, respond, port=0):
        self.respond = respond
        self.requests = []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                self.time = time.monotonic()
                self.json = json.loads(body) if body else None
                self.prompt = whole_prompt(self.json) if body else None
                outer.requests.append(self)
                answer = outer.respond(self)
                if answer is DROP:
                    return
                status, content, *headers = answer
                data = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **dict(*headers)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]

    def options(self, provider="openai", joined=False):
        """Most tests count calls, which small batches make easy."""
        options = ["--provider", provider, "--model", "m", "--base-url", self.url]
        return options if joined else [*options, "--small-batches"]

    def close(self):
        self.http.shutdown()
        self.http.server_close()


def as_text(reply):
    return reply if reply is None or isinstance(reply, str) else json.dumps(reply)


def completion(reply, finish="stop", refusal=None, prompt_tokens=1000):
    message = {"role": "assistant", "content": as_text(reply), "refusal": refusal}
    return 200, {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 50},
    }


def message(reply, stop="end_turn", details=None):
    thinking = {"type": "thinking", "thinking": '{"constraints": []}', "signature": "s"}
    return 200, {
        "type": "message",
        "role": "assistant",
        "content": [thinking, {"type": "text", "text": as_text(reply)}],
        "stop_reason": stop,
        "stop_details": details,
        "usage": {"input_tokens": 700, "output_tokens": 30},
    }


def openai_error(status, text, kind="invalid_request_error", code=None, headers=()):
    return status, {"error": {"message": text, "type": kind, "param": None, "code": code}}, headers


def anthropic_error(status, kind, text):
    return status, {"type": "error", "error": {"type": kind, "message": text}}


def broken_off(code, text, **metadata):
    """OpenRouter's error after the model has begun: the status is 200."""
    status, body = completion('{"constraints": [{"sentence": "insufficient_quota', finish="error")
    body["choices"][0]["error"] = {"code": code, "message": text, "metadata": metadata}
    return status, body


def limit_of(request):
    return request.json.get("max_tokens") or request.json["max_completion_tokens"]


def ids_in(prompt):
    return re.findall(r"^### (\S+) \(.*, section .*\)$", prompt, re.MULTILINE)


def rules_in(prompt):
    """Each line of the text under test that has a keyword or a limit."""
    text = prompt.split("\n## Text")[-1].split("\n## Reply")[0]
    return re.findall(r"^.*(?:MUST|SHOULD|at most).*$", text, re.MULTILINE)


def extracted(prompt):
    return {"constraints": [{"sentence": line, "class": "format"} for line in rules_in(prompt)]}


def two_cases(word):
    return [
        {"tag": "Positive", "description": "A word.", "commands": [f"NOOP {word}"]},
        {"tag": "Negative", "description": "No verb.", "commands": [f"X{word}"]},
    ]


def generated(prompt):
    return {"constraints": [{"id": id, "cases": two_cases(id)} for id in ids_in(prompt)]}


def judged(prompt, confidence=lambda id: 9):
    entries = [
        {
            "id": id,
            "comment": "A scripted remark.",
            "verdict": "bug",
            "suspects": [],
            "confidence": confidence(id),
        }
        for id in re.findall(r"^### (\S+)$", prompt.split("\n## Anomalies")[1], re.MULTILINE)
    ]
    return {"anomalies": entries}
