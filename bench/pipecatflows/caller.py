"""Holds one call in text. The pipeline is the same whether Pipecat Flows or callflow runs the flow."""

import asyncio
import time
import uuid
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

import aiohttp
import booking
from pipecat.flows import FlowManager
from pipecat.frames.frames import Frame, LLMMessagesAppendFrame, LLMRunFrame, LLMTextFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    AssistantTurnStoppedMessage,
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.llm_service import LLMService
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies
from pipecat.workers.runner import WorkerRunner
from standin import CONSENT, DETAILS, QUESTION, StandIn

API_KEY = uuid.uuid4().hex
WORDS = [DETAILS, QUESTION, CONSENT]


@dataclass(frozen=True)
class Turn:
    said: str
    wait: float
    requests: int
    input_bytes: int


class Ear(FrameProcessor):
    """Stands where the synthesiser would, and notes when each piece of text arrives."""

    def __init__(self) -> None:
        super().__init__()
        self.times: list[float] = []

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, LLMTextFrame) and frame.text.strip():
            self.times.append(time.perf_counter())
        await self.push_frame(frame, direction)


async def hold_call(stand_in: StandIn, url: str, *, pipecat_flows: bool) -> list[Turn]:
    """Return the greeting and each later turn. The URL is the stand-in's for Pipecat Flows, and else callflow's."""
    llm: LLMService[Any] = OpenAILLMService(
        base_url=f"{url}/v1",
        api_key=API_KEY,
        default_headers={"X-Call-Id": uuid.uuid4().hex},
        settings=OpenAILLMService.Settings(model="booking"),
    )
    # The default strategies would load a model that finds the end of a spoken turn.
    user_params = LLMUserAggregatorParams(user_turn_strategies=ExternalUserTurnStrategies())
    context = LLMContextAggregatorPair(LLMContext(), user_params=user_params)
    ear = Ear()
    worker = PipelineWorker(Pipeline([context.user(), llm, ear, context.assistant()]), enable_rtvi=False)

    started = asyncio.Event()
    replies: asyncio.Queue[str] = asyncio.Queue()

    async def on_start(*_: object) -> None:
        started.set()

    async def on_reply(_: object, message: AssistantTurnStoppedMessage) -> None:
        if message.content:
            replies.put_nowait(message.content.strip())

    worker.add_event_handler("on_pipeline_started", on_start)
    context.assistant().add_event_handler("on_assistant_turn_stopped", on_reply)

    async def measure(prompting: Awaitable[None]) -> Turn:
        ear.times.clear()
        stand_in.request_sizes.clear()
        start = time.perf_counter()
        await prompting
        said = await replies.get()
        await asyncio.sleep(0.1)  # a request that follows the reply belongs to this turn
        return Turn(said, ear.times[0] - start, len(stand_in.request_sizes), sum(stand_in.request_sizes))

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    try:
        async with asyncio.timeout(30), aiohttp.ClientSession(url) as calendar:
            await started.wait()
            if pipecat_flows:
                flow = FlowManager(llm=llm, context_aggregator=context, worker=worker)
                flow.state.update(booking.DEFAULTS, calendar=calendar)
                turns = [await measure(flow.initialize(booking.GREET))]
            else:
                turns = [await measure(worker.queue_frame(LLMRunFrame()))]
            for words in WORDS:
                frame = LLMMessagesAppendFrame([{"role": "user", "content": words}], run_llm=True)
                turns.append(await measure(worker.queue_frame(frame)))
            return turns
    finally:
        await worker.cancel()
        await running
