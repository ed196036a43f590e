"""A LiveKit agent whose LLM is a flow on `callflow serve`."""

import asyncio
import os
import sys
from typing import Protocol

from livekit import rtc
from livekit.agents import (
    Agent,
    AgentServer,
    AgentSession,
    ConversationItemAddedEvent,
    JobContext,
    RunContext,
    ToolError,
    UserStateChangedEvent,
    cli,
    function_tool,
)
from livekit.agents.beta.tools import send_dtmf_events
from livekit.plugins import openai

KEY_TIMEOUT = 2.0


def flow_llm(agent_id: str, call_id: str) -> openai.LLM:
    return openai.LLM(
        base_url=os.environ.get("CALLFLOW_URL", "http://127.0.0.1:8080/v1"),
        api_key=os.environ["CALLFLOW_API_KEY"],
        model=agent_id,
        metadata={"call_id": call_id},  # any other entry is a variable of the flow
    )


class Line(Protocol):
    """The telephone line. A transfer that fails raises an exception."""

    async def transfer(self, destination: str) -> None: ...
    async def hang_up(self) -> None: ...


class FlowAgent(Agent):
    """Offers the tools by which a flow acts on the line. The flow has the prompts."""

    def __init__(self, line: Line) -> None:
        super().__init__(instructions="", tools=[send_dtmf_events])
        self._line = line

    async def on_enter(self) -> None:
        self.session.generate_reply()

    @function_tool
    async def confirm_turn(self) -> str:
        """Tell the flow that the caller has finished."""
        # LiveKit asks for replies early, but runs a tool only once the turn is complete.
        return "ok"

    @function_tool
    async def transfer_call(self, context: RunContext[None], destination: str) -> dict[str, bool] | str:
        """Transfer the call."""
        await context.wait_for_playout()
        if context.speech_handle.interrupted:
            return "CANCELLED"  # the flow asks again, unless the caller has thought better of it
        context.disallow_interruptions()
        await self._line.transfer(destination)
        return {"success": True}

    @function_tool
    async def end_call(self, context: RunContext[None]) -> None:
        """Hang up."""
        await context.wait_for_playout()
        if not context.speech_handle.interrupted:
            await self._line.hang_up()


class Keypad:
    """Makes a turn of the caller's keys, at # or after a pause."""

    def __init__(self, session: AgentSession[None]) -> None:
        self._session = session
        self._keys = ""
        self._entry: asyncio.Task[None] | None = None

    def press(self, key: str) -> None:
        self._keys += key
        if self._entry:
            self._entry.cancel()
        self._entry = asyncio.create_task(self._enter(after=0 if key == "#" else KEY_TIMEOUT))

    async def _enter(self, after: float) -> None:
        speech = self._session.current_speech
        if speech and speech.allow_interruptions:
            await speech.interrupt()
        await asyncio.sleep(after)
        keys, self._keys = self._keys, ""
        self._session.generate_reply(user_input=f"DTMF: {keys}")


class RoomLine:
    """The line of a caller in a LiveKit room."""

    def __init__(self, job: JobContext) -> None:
        self._job = job

    async def transfer(self, destination: str) -> None:
        for participant in self._job.room.remote_participants.values():
            if participant.kind == rtc.ParticipantKind.PARTICIPANT_KIND_SIP:
                address = destination if destination.startswith("sip:") else f"tel:{destination}"
                await self._job.transfer_sip_participant(participant, address)
                return
        raise ToolError("Error: the caller is not on a telephone")

    async def hang_up(self) -> None:
        await self._job.delete_room()
        self._job.shutdown(reason="the flow has ended")


def print_greeting(session: AgentSession[None]) -> None:
    """LiveKit's text console shows only the replies to what is typed."""

    @session.on("conversation_item_added")
    def print_first(event: ConversationItemAddedEvent) -> None:
        if event.item.type == "message":
            print(event.item.text_content)
            session.off("conversation_item_added", print_first)


server = AgentServer(host="127.0.0.1")  # of its health check


@server.rtc_session()
async def answer(job: JobContext) -> None:
    llm = flow_llm(os.environ.get("CALLFLOW_AGENT", "booking"), job.job.id)
    session: AgentSession[None]
    if "--text" in sys.argv:
        session = AgentSession(llm=llm, vad=None, turn_handling={"turn_detection": None}, user_away_timeout=None)
        print_greeting(session)
    else:
        session = AgentSession(llm=llm, stt=openai.STT(), tts=openai.TTS(), user_away_timeout=10)
    keypad = Keypad(session)

    @job.room.on("sip_dtmf_received")
    def pass_key_on(tone: rtc.SipDTMF) -> None:
        keypad.press(tone.digit)

    @session.on("user_state_changed")
    def ask_for_reminder(event: UserStateChangedEvent) -> None:
        if event.new_state == "away":
            session.generate_reply()

    await session.start(FlowAgent(RoomLine(job)), room=job.room)


if __name__ == "__main__":
    cli.run_app(server)
