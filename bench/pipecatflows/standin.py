"""A model with a fixed delay, and an instant booking tool. Neither knows which framework is asking."""

import asyncio
import json
from typing import Any

from aiohttp import web

DELAY = 0.4
CONFIRMATION = "APT-1001"
DETAILS = "Ada Lovelace, on Tuesday."
QUESTION = "How long does it take?"
CONSENT = "Yes, book it."

# What the caller's words make true, and the values that they give.
CONDITIONS = {DETAILS: "The caller gave a name and a day", CONSENT: "The caller accepts the time"}
VALUES = {DETAILS: {"name": "Ada Lovelace", "day": "Tuesday"}, CONSENT: {"time": "10:00"}}

# A line needs its node's prompt, with the right values in it, and a cue in the conversation. Later nodes come
# first, since Pipecat Flows keeps the prompts of earlier ones.
LINES = [
    ("Give Ada Lovelace the confirmation for Tuesday", CONFIRMATION, f"Your confirmation is {CONFIRMATION}. Goodbye."),
    ("Offer ten o'clock", QUESTION, "Half an hour."),
    ("Offer ten o'clock", DETAILS, "I have ten o'clock. Shall I book it?"),
    ("Greet the caller", "", "Maple Dental. What is your name, and which day suits you?"),
]


def contents(request: dict[str, Any], *roles: str) -> list[str]:
    return [message["content"] for message in request["messages"] if message["role"] in roles]


def choose(request: dict[str, Any]) -> dict[str, Any] | None:
    """Return the function whose condition holds, or else the last if one must be called."""
    functions: list[dict[str, Any]] = [tool["function"] for tool in request.get("tools", [])]
    heard = contents(request, "user")
    condition = CONDITIONS.get(heard[-1]) if heard else None
    for function in functions:
        if condition and condition in function.get("description", ""):
            return function
    if request.get("tool_choice", "auto") in ("auto", "none"):
        return None
    return functions[-1]


def call(request: dict[str, Any], function: dict[str, Any]) -> dict[str, Any]:
    known = {name: value for words in contents(request, "user") for name, value in VALUES.get(words, {}).items()}
    arguments = {name: known[name] for name in function["parameters"].get("properties", {}) if name in known}
    return {
        "index": 0,
        "id": f"call_{len(request['messages'])}",
        "type": "function",
        "function": {"name": function["name"], "arguments": json.dumps(arguments)},
    }


def line(request: dict[str, Any]) -> str:
    prompts = "\n".join(contents(request, "system", "developer"))
    conversation = "\n".join(contents(request, "user", "tool"))
    return next((text for prompt, cue, text in LINES if prompt in prompts and cue in conversation), "Goodbye.")


def event(delta: dict[str, Any], finish_reason: str | None = None) -> str:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "stand-in", "choices": [choice]}
    return f"data: {json.dumps(chunk)}\n\n"


class StandIn:
    def __init__(self) -> None:
        self.request_sizes: list[int] = []
        self.bookings: list[object] = []
        self.app = web.Application()
        self.app.add_routes([web.post("/v1/chat/completions", self.complete), web.post("/book", self.book)])

    async def complete(self, http: web.Request) -> web.Response:
        request = await http.json()
        # Written out again, so that a client's spacing does not count.
        prompt = json.dumps([request["messages"], request.get("tools", [])], separators=(",", ":"))
        self.request_sizes.append(len(prompt))
        await asyncio.sleep(DELAY)
        function = choose(request)
        if function:
            reply = event({"role": "assistant", "tool_calls": [call(request, function)]}) + event({}, "tool_calls")
        else:
            reply = event({"role": "assistant", "content": line(request)}) + event({}, "stop")
        return web.Response(text=reply + "data: [DONE]\n\n", content_type="text/event-stream")

    async def book(self, http: web.Request) -> web.Response:
        self.bookings.append(await http.json())
        return web.json_response({"confirmation": CONFIRMATION})
