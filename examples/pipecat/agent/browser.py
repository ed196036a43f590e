"""A telephone line to a browser, over one WebSocket.

Binary messages are audio, both ways: mono, 16-bit, little-endian. Text messages are JSON. The page gets
Pipecat's RTVI events, and {"type": "transfer", "data": {"destination": …}}. It sends a Key or an Answer.
"""

import asyncio
import json
from typing import Literal

from fastapi import WebSocket
from loguru import logger
from pipecat.audio.dtmf.types import KeypadEntry
from pipecat.frames.frames import (
    Frame,
    InputAudioRawFrame,
    InputDTMFFrame,
    OutputAudioRawFrame,
    OutputTransportMessageUrgentFrame,
)
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.transports.base_transport import BaseTransport
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pydantic import BaseModel, TypeAdapter, ValidationError

SAMPLE_RATE = 16_000
RING_SECONDS = 60


class Key(BaseModel):
    """The caller pressed a key."""

    type: Literal["key"]
    key: KeypadEntry


class Answer(BaseModel):
    """The destination of a transfer, whom the page also plays, took the call or did not."""

    type: Literal["answer"]
    answered: bool


MESSAGE: TypeAdapter[Key | Answer] = TypeAdapter(Key | Answer)


class BrowserLine(FrameSerializer):
    def __init__(self, socket: WebSocket, origins: list[str]) -> None:
        """Raise ValueError for a socket that a page from another origin has opened."""
        super().__init__()
        self._socket = socket
        self._answers: asyncio.Queue[bool] = asyncio.Queue()
        self._on_hold = False
        self.transport: BaseTransport = FastAPIWebsocketTransport(
            socket,
            FastAPIWebsocketParams(
                audio_in_enabled=True,
                audio_in_sample_rate=SAMPLE_RATE,
                audio_out_enabled=True,
                audio_out_sample_rate=SAMPLE_RATE,
                serializer=self,
                allowed_origins=origins,
            ),
        )

    async def transfer(self, destination: str) -> bool:
        # A caller on hold cannot interrupt, which would cancel a transfer that is already ringing.
        self._on_hold = True
        self._answers = asyncio.Queue()
        answered = False
        try:
            await self._socket.send_json({"type": "transfer", "data": {"destination": destination}})
            answered = await asyncio.wait_for(self._answers.get(), RING_SECONDS)
        except TimeoutError:
            logger.info("Nobody answered the transfer")
        finally:
            self._on_hold = answered
        return answered

    async def serialize(self, frame: Frame) -> str | bytes | None:
        match frame:
            case OutputAudioRawFrame():
                return frame.audio
            case OutputTransportMessageUrgentFrame():
                return json.dumps(frame.message)
        return None

    async def deserialize(self, data: str | bytes) -> Frame | None:
        if isinstance(data, bytes):
            return InputAudioRawFrame(bytes(len(data)) if self._on_hold else data, SAMPLE_RATE, num_channels=1)
        try:
            message = MESSAGE.validate_json(data)
        except ValidationError:
            logger.warning("The page sent a message that is neither a key nor an answer")
            return None
        if isinstance(message, Answer):
            self._answers.put_nowait(message.answered)
            return None
        return None if self._on_hold else InputDTMFFrame(message.key)
