"""Measures the caller's wait under Pipecat Flows and callflow, on one flow and one stand-in model."""

import argparse
import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import mean, median

import aiohttp
from aiohttp.test_utils import TestServer, unused_port
from caller import API_KEY, WORDS, Turn, hold_call
from loguru import logger
from standin import DELAY, StandIn

FLOW = Path(__file__).with_name("booking.yaml")
REPLIES = [
    "Maple Dental. What is your name, and which day suits you?",
    "I have ten o'clock. Shall I book it?",
    "Half an hour.",
    "Your confirmation is APT-1001. Goodbye.",
]
BOOKINGS = [{"name": "Ada Lovelace", "day": "Tuesday", "time": "10:00"}]


@dataclass(frozen=True)
class Setting:
    name: str
    serve_flags: list[str] | None  # None for Pipecat Flows
    requests: list[int]  # for the greeting and each later turn


SETTINGS = [
    Setting("Pipecat Flows", None, [1, 2, 1, 2]),
    Setting("callflow", [], [1, 2, 1, 2]),
    Setting("callflow --lookahead 4", ["--lookahead", "4"], [1, 3, 2, 3]),
]


@asynccontextmanager
async def serve(binary: str, flags: list[str] | None, model_url: str) -> AsyncIterator[str]:
    """Yield the URL that the pipeline is to ask."""
    if flags is None:
        yield model_url
        return
    address = f"127.0.0.1:{unused_port()}"
    with tempfile.TemporaryDirectory() as directory:
        server = await asyncio.create_subprocess_exec(
            *[binary, "serve", "--flows", str(FLOW), "--listen", address],
            *["--model", "stand-in", "--allow-host", "127.0.0.1", "--var", f"book_url={model_url}/book"],
            *["--db", f"{directory}/callflow.db", "--log-level", "warn", *flags],
            env={"CALLFLOW_API_KEY": API_KEY, "OPENAI_API_KEY": "none", "OPENAI_BASE_URL": f"{model_url}/v1"},
        )
        try:
            await until_healthy(f"http://{address}/healthz")
            yield f"http://{address}"
        finally:
            with suppress(ProcessLookupError):
                server.kill()
            await server.wait()


async def until_healthy(url: str) -> None:
    async with asyncio.timeout(30):
        while True:
            with suppress(aiohttp.ClientError):
                async with aiohttp.request("GET", url, raise_for_status=True):
                    return
            await asyncio.sleep(0.1)


class WrongCallError(Exception):
    pass


async def checked_call(setting: Setting, stand_in: StandIn, url: str) -> list[Turn]:
    stand_in.bookings.clear()
    turns = await hold_call(stand_in, url, pipecat_flows=setting.serve_flags is None)
    for what, got, want in [
        ("replies", [turn.said for turn in turns], REPLIES),
        ("bookings", stand_in.bookings, BOOKINGS),
        ("requests", [turn.requests for turn in turns], setting.requests),
    ]:
        if got != want:
            raise WrongCallError(f"{setting.name}: the {what} were {got}, and should be {want}")
    return turns


def report(setting: Setting, calls: list[list[Turn]]) -> None:
    rows = [
        (median(t.wait for t in turns), median(t.requests for t in turns), median(t.input_bytes for t in turns))
        for turns in zip(*calls, strict=True)
    ]
    means = tuple(mean(column) for column in zip(*rows[1:], strict=True))
    print(f"\n{setting.name:<30}{'wait, ms':>10}{'delays':>8}{'requests':>10}{'input bytes':>13}")
    labels = ["(the greeting)", *WORDS, "mean, without the greeting"]
    for label, (wait, requests, size) in zip(labels, [*rows, means], strict=True):
        print(f"  {label:<28}{wait * 1000:>10.0f}{wait / DELAY:>8.2f}{requests:>10.2f}{size:>13.0f}")


async def compare(binary: str, runs: int) -> None:
    stand_in = StandIn()
    results = []
    async with TestServer(stand_in.app, host="127.0.0.1") as model:
        for setting in SETTINGS:
            async with serve(binary, setting.serve_flags, f"http://127.0.0.1:{model.port}") as url:
                await checked_call(setting, stand_in, url)  # the first call pays for imports
                results.append([await checked_call(setting, stand_in, url) for _ in range(runs)])
    print(f"pipecat-ai {version('pipecat-ai')}, a delay of {DELAY * 1000:.0f} ms, medians of {runs}")
    for setting, calls in zip(SETTINGS, results, strict=True):
        report(setting, calls)


def main() -> None:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="calls to measure for each setting (default 5)")
    runs = parser.parse_args().runs
    if runs < 1:
        parser.error("--runs must be at least 1")
    logger.remove()
    logger.add(sys.stderr, level="WARNING")
    try:
        asyncio.run(compare(os.environ["CALLFLOW_BINARY"], runs))
    except WrongCallError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
