"""One call: Pipecat listens and speaks, and the flow decides what to say and do."""

import uuid
from dataclasses import dataclass
from typing import Protocol

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames.frames import EndFrame, FunctionCallResultProperties, LLMRunFrame, OutputDTMFFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker, ProcessorUnusablePolicy
from pipecat.processors.aggregators.dtmf_aggregator import DTMFAggregator
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.services.llm_service import FunctionCallParams
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.transports.base_transport import BaseTransport
from pipecat.workers.runner import WorkerRunner

from .speech import Speech

REMIND_AFTER_SECONDS = 10
NO_REPLY = FunctionCallResultProperties(run_llm=False)


@dataclass(frozen=True)
class Flow:
    """A flow on a callflow server."""

    base_url: str
    api_key: str
    agent_id: str


class Line(Protocol):
    """The caller's connection: a browser here, and a telephone provider in production."""

    transport: BaseTransport

    async def transfer(self, destination: str) -> bool:
        """Ring the destination, and return whether it took the call."""


# callflow knows these three tools by name, and calls them at the end of a reply. Pipecat runs a tool at
# once, while the reply is still playing, so two of them wait for it. If the caller interrupts meanwhile,
# Pipecat cancels the tool, and the flow decides again.


async def end_call(params: FunctionCallParams) -> None:
    """Hang up."""
    await params.pipeline_worker.flush_pipeline()
    await params.result_callback({"success": True}, properties=NO_REPLY)
    await params.pipeline_worker.queue_frame(EndFrame())


async def transfer_call(params: FunctionCallParams, destination: str) -> None:
    """Transfer the call.

    Args:
        destination: The number to ring.
    """
    line: Line = params.app_resources
    await params.pipeline_worker.flush_pipeline()
    answered = await line.transfer(destination)
    await params.result_callback({"success": answered})
    if answered:
        await params.pipeline_worker.flush_pipeline()  # lets the result reach the flow
        await params.pipeline_worker.queue_frame(EndFrame())


async def press_digit(params: FunctionCallParams, keys: str) -> None:
    """Play keypad tones to the other side.

    Args:
        keys: The keys to press.
    """
    await params.llm.push_frame(OutputDTMFFrame.from_string(keys))
    await params.result_callback({"success": True}, properties=NO_REPLY)


async def hold_call(line: Line, flow: Flow, speech: Speech) -> None:
    """Run a call until either side hangs up."""
    llm = OpenAILLMService(
        base_url=flow.base_url,
        api_key=flow.api_key,
        default_headers={"X-Call-Id": str(uuid.uuid4())},
        settings=OpenAILLMService.Settings(model=flow.agent_id),
    )
    turns = LLMContextAggregatorPair(
        LLMContext(tools=[end_call, transfer_call, press_digit]),
        user_params=LLMUserAggregatorParams(
            vad_analyzer=SileroVADAnalyzer(),
            user_idle_timeout=REMIND_AFTER_SECONDS,
            user_turn_stop_timeout=speech.transcript_timeout,
        ),
    )
    pipeline = Pipeline(
        [
            line.transport.input(),
            speech.recogniser(),
            DTMFAggregator(),
            turns.user(),
            llm,
            speech.synthesiser(),
            line.transport.output(),
            turns.assistant(),  # after the output, so that the history holds only what was played
        ]
    )
    worker = PipelineWorker(pipeline, app_resources=line, processor_unusable_policy=ProcessorUnusablePolicy.END)

    # A request with no new words gets the flow's greeting at first, and its reminder later.
    async def ask_flow(*_: object) -> None:
        await worker.queue_frame(LLMRunFrame())

    async def hang_up(*_: object) -> None:
        await worker.cancel()

    line.transport.add_event_handler("on_client_connected", ask_flow)
    line.transport.add_event_handler("on_client_disconnected", hang_up)
    turns.user().add_event_handler("on_user_turn_idle", ask_flow)

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()
