"""A scripted OpenAI-compatible chat server on loopback."""

import json
import re
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class RawResponse:
    """An HTTP response exactly as given."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})


def make_completion(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return RawResponse(
        {"id": "c", "object": "chat.completion", "created": 0, "model": "scripted", "choices": [choice]}
    )


def make_fact_payload(text, quote=None, kind="preference", confidence=0.9, **fields):
    return {
        "text": text,
        "quote": text if quote is None else quote,
        "kind": kind,
        "confidence": confidence,
        **fields,
    }


def make_notes_reply(*facts, **review):
    return {"facts": list(facts), **review}


def find_entry_number(request, text):
    """Return the number of the first profile entry or record in `request` that contains `text`, or 0."""
    entries = re.findall(r"^(\d+)\. (.*)$", request["messages"][1]["content"], re.MULTILINE)
    return next((int(number) for number, entry in entries if text in entry), 0)


def make_operation_payload(op, quote, text="", target=None, **fields):
    """Return an item of `facts` for `make_operations_reply`. `target` is part of a profile entry's text."""
    defaults = {"kind": "preference"} if op == "add" else {}
    return {"op": op, "quote": quote, "text": text, "id": target, "confidence": 0.9, **defaults, **fields}


def make_operations_reply(*operations, relies_on=None, **review):
    """Return a notes reply in which each string `id`, and each string in `relies_on`, becomes a number.

    A string denotes the first profile entry that contains it, or else the first added fact that does.
    """

    def build_reply(request):
        entry_count = len(re.findall(r"^\d+\. ", request["messages"][1]["content"], re.MULTILINE))
        added_facts = dict(enumerate((item for item in operations if item["op"] == "add"), entry_count + 1))

        def resolve_number(reference):
            if not isinstance(reference, str):
                return reference
            added_numbers = (number for number, item in added_facts.items() if reference in item["text"])
            return find_entry_number(request, reference) or next(added_numbers, 0)

        numbers = iter(added_facts)
        facts = [
            item | {"id": next(numbers) if item["op"] == "add" else resolve_number(item["id"])}
            for item in operations
        ]
        lines = {"summary": []} | (relies_on or {})
        reliance = {name: list(map(resolve_number, references)) for name, references in lines.items()}
        return {"facts": facts, "relies_on": reliance, **review}

    return build_reply


def make_issue_payload(description, quote, **fields):
    defaults = {
        "issue_type": "policy_error",
        "correct_approach": "Check the policy",
        "applicable_scenario": "Returns",
    }
    return {"issue_description": description, "quote": quote, "confidence": 0.9, **defaults, **fields}


class ChatServer:
    """`queue_replies(step, *replies)` scripts the next replies to "notes", "audit", "compare", "forget" or "other".

    A reply is JSON, text, a RawResponse, or a function of the request that gives one. Unscripted,
    `default_replies[step]` answers: the model finds nothing, and compares by what `set_relation` has told it.
    """

    def __init__(self):
        self.requests = []
        self.queued_replies = defaultdict(deque)
        self.relations = {}
        self.default_replies = {
            "notes": make_notes_reply(),
            "audit": {"issues": []},
            "compare": self._make_comparison_reply,
            "forget": {"forget": []},
            "other": "",
        }
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), self._make_handler_class())
        self.url = f"http://127.0.0.1:{self.http.server_port}/v1"
        threading.Thread(target=self.http.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()

    def queue_replies(self, step, *replies):
        self.queued_replies[step].extend(replies)

    def set_relation(self, relation, *statements):
        self.relations |= {(a, b): relation for a in statements for b in statements if a != b}

    def get_prompts(self, step=None):
        requests = [request for request in self.requests if step in (None, detect_prompt_step(request))]
        return ["\n".join(message["content"] for message in request["messages"]) for request in requests]

    def _make_comparison_reply(self, request):
        lines = re.findall(r"^\d+\. (.*?)(?: → .*)?$", request["messages"][1]["content"], re.MULTILINE)
        verdicts = []
        for item, text in enumerate(lines, 1):
            verdicts.append({"item": item, "relation": "different", "others": []})
            for other, earlier in enumerate(lines[: item - 1], 1):
                if relation := self.relations.get((text, earlier)):
                    verdicts.append({"item": item, "relation": relation, "others": [other]})
        return {"verdicts": verdicts}

    def _make_response(self, request):
        self.requests.append(request)
        step = detect_prompt_step(request)
        reply = (
            self.queued_replies[step].popleft() if self.queued_replies[step] else self.default_replies[step]
        )
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, RawResponse):
            return reply
        return make_completion(reply if isinstance(reply, str) else json.dumps(reply))

    def _make_handler_class(self):
        make_response = self._make_response

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                reply = make_response(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                is_text = isinstance(reply.body, str)
                body = (reply.body if is_text else json.dumps(reply.body)).encode()
                content_headers = {
                    "Content-Type": "text/html" if is_text else "application/json",
                    "Content-Length": len(body),
                }
                with suppress(ConnectionError):  # the caller timed out, or was killed
                    self.send_response(reply.status)
                    for name, value in (reply.headers | content_headers).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        return Handler


def detect_prompt_step(request):
    markers = {
        "conclusion_quote": "notes",
        '{"forget"': "forget",
        '{"issues"': "audit",
        '{"verdicts"': "compare",
    }
    return next(
        (step for marker, step in markers.items() if marker in request["messages"][0]["content"]), "other"
    )
