"""Holds one call, named by the argument, through a real AgentSession, and prints what happened in it.

There is no audio. A scripted recogniser drives LiveKit's own turn-taking, and the agent's words come out as text.
"""

import asyncio
import logging
import sys
from collections.abc import AsyncIterable, AsyncIterator
from typing import Any

from agent import FlowAgent, Keypad, flow_llm
from livekit.agents import Agent, AgentSession, ModelSettings, llm, mock_tools, stt

Event = stt.SpeechEventType


class Recogniser(stt.STT):
    def __init__(self) -> None:
        super().__init__(capabilities=stt.STTCapabilities(streaming=True, interim_results=True))

    async def _recognize_impl(self, *args: Any, **kwargs: Any) -> stt.SpeechEvent:
        raise NotImplementedError("the events come from stt_node")


class Call:
    """The caller, and the telephone line."""

    def __init__(self, name: str, agent_id: str) -> None:
        self.session = AgentSession(
            llm=flow_llm(agent_id, name),
            stt=Recogniser(),
            vad=None,
            turn_handling={"turn_detection": "stt"},
            user_away_timeout=None,
        )
        self.events: asyncio.Queue[stt.SpeechEvent] = asyncio.Queue()
        self.replies: asyncio.Queue[None] = asyncio.Queue()
        self.log: list[str] = []
        self.stall_after = ""
        self.stalled = asyncio.Event()
        self.busy = False
        self.session.on("conversation_item_added", self._note)

    def _note(self, event: Any) -> None:
        if event.item.type == "message":
            self.log.append(f"{event.item.role}: {event.item.text_content.strip()}")

    async def start(self, base: type[Agent], *args: Any, **kwargs: Any) -> Agent:
        call = self

        class Wired(base):
            async def stt_node(self, audio: Any, model_settings: ModelSettings) -> AsyncIterator[stt.SpeechEvent]:
                while True:
                    yield await call.events.get()

            async def llm_node(
                self, chat_ctx: Any, tools: Any, model_settings: ModelSettings
            ) -> AsyncIterator[llm.ChatChunk]:
                async for chunk in Agent.default.llm_node(self, chat_ctx, tools, model_settings):
                    yield chunk
                call.replies.put_nowait(None)

            async def transcription_node(
                self, text: AsyncIterable[str], model_settings: ModelSettings
            ) -> AsyncIterator[str]:
                async for chunk in text:
                    if call.stall_after and call.stall_after in chunk:
                        yield chunk[: chunk.index(call.stall_after) + len(call.stall_after)]
                        call.stall_after = ""
                        call.stalled.set()
                        await asyncio.Future()  # until the caller cuts in
                    yield chunk

        agent = Wired(*args, **kwargs)
        await self.session.start(agent)
        return agent

    async def transfer(self, destination: str) -> None:
        if self.busy:
            self.busy = False
            self.log.append(f"<{destination} is busy>")
            raise ConnectionError("486 Busy Here")
        self.log.append(f"<transferred to {destination}>")

    async def hang_up(self) -> None:
        self.log.append("<hung up>")

    def _recognise(self, kind: Event, text: str = "") -> None:
        self.events.put_nowait(stt.SpeechEvent(type=kind, alternatives=[stt.SpeechData(language="en", text=text)]))

    async def pause_after(self, words: str) -> None:
        """Says the start of a turn, and waits until LiveKit has the whole of an early reply to it."""
        self.replies = asyncio.Queue()
        self._recognise(Event.START_OF_SPEECH)
        self._recognise(Event.PREFLIGHT_TRANSCRIPT, words)
        await self.replies.get()
        self.log.append(f"<answered early: {words}>")

    def finish(self, words: str) -> None:
        self._recognise(Event.START_OF_SPEECH)
        self._recognise(Event.FINAL_TRANSCRIPT, words)
        self._recognise(Event.END_OF_SPEECH)

    async def write(self, words: str) -> None:
        await self.session.interrupt()
        self.session.generate_reply(user_input=words)

    async def until(self, text: str) -> None:
        """Waits for a new entry with this text, and for the agent to finish."""
        seen = len(self.log)
        while not any(text in entry for entry in self.log[seen:]) or self.session.current_speech:  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    async def until_stalled(self) -> None:
        await self.stalled.wait()
        self.stalled.clear()


async def book_by_voice(call: Call, last: str) -> None:
    await call.pause_after("Ada, Tuesday.")
    call.finish("Ada, Tuesday. No wait, Wednesday.")
    await call.until("Which shall I book?")
    await call.pause_after("Nine.")
    call.finish("Nine. No wait, when are you open?")
    await call.until("Shall we go on?")
    call.finish("Go on.")
    await call.until("Which shall I book?")
    await call.pause_after("Nine please.")
    call.finish("Nine please.")
    await call.until(last)


async def early(call: Call) -> None:
    await call.start(FlowAgent, call)
    await call.until("which day")
    await book_by_voice(call, "<hung up>")


async def stock(call: Call) -> None:
    await call.start(Agent, instructions="You are helpful.")
    await call.session.generate_reply()
    await book_by_voice(call, "Your confirmation")


async def text(call: Call) -> None:
    call.stall_after = "What is your name"
    await call.start(FlowAgent, call)
    await call.until_stalled()
    call.stall_after = "I have 9 AM"
    await call.write("Ada, Tuesday.")
    await call.until_stalled()
    await call.write("Sorry, another day.")
    await call.until("Which other day")
    await call.write("Wednesday.")
    await call.until("Which shall I book?")
    await call.write("Nine please.")
    await call.until("<hung up>")


async def transfer(call: Call) -> None:
    call.stall_after = "Press 1"
    call.busy = True
    await call.start(FlowAgent, call)
    await call.until_stalled()
    keypad = Keypad(call.session)
    keypad.press("1")
    keypad.press("#")
    await call.until("Nobody is free.")
    call.stall_after = "24/7"
    call.finish("Try again.")
    await call.until_stalled()
    call.finish("Right.")
    await call.until("<transferred")


async def second_thoughts(call: Call) -> None:
    await call.start(FlowAgent, call)
    await call.until("Press 1")
    await call.pause_after("Agent.")
    call.finish("Agent. No wait, don't transfer me.")
    await call.until("still here")


async def barge_in(call: Call) -> None:
    await call.start(FlowAgent, call)
    await call.until("Press 1")
    call.stall_after = "I am still"
    call.finish("Hello.")
    await call.until_stalled()
    await call.pause_after("Agent.")  # asked before the history has the words that were cut off
    call.finish("Agent.")
    await call.until("<transferred")


async def dial(call: Call) -> None:
    agent = await call.start(FlowAgent, call)
    await call.until("Press 1")

    def send(ctx: Any, events: list[Any]) -> str:
        call.log.append(f"<sent {' '.join(event.value for event in events)}>")
        return "Successfully sent DTMF events"

    with mock_tools(type(agent), {"send_dtmf_events": send}):  # the real one needs a room
        Keypad(call.session).press("2")
        await call.until("<sent")


async def main(name: str, agent_id: str) -> None:
    call = Call(name, agent_id)
    try:
        await asyncio.wait_for(globals()[name](call), timeout=90)
    finally:
        print("\n".join(call.log))
        await call.session.aclose()


logging.basicConfig(level=logging.WARNING)
asyncio.run(main(*sys.argv[1:]))
