"""Serves a page on loopback from which to call the flows of a callflow server."""

import os
import sys
from pathlib import Path

import uvicorn
from fastapi import FastAPI, WebSocket
from fastapi.staticfiles import StaticFiles
from loguru import logger

from .browser import BrowserLine
from .call import Flow, hold_call
from .speech import Speech, fetch_voice, fetch_whisper


def make_app(port: int, base_url: str, api_key: str, speech: Speech) -> FastAPI:
    app = FastAPI(openapi_url=None)
    origins = [f"http://127.0.0.1:{port}", f"http://localhost:{port}"]

    @app.websocket("/call")
    async def call(socket: WebSocket, agent: str) -> None:
        try:
            line = BrowserLine(socket, origins)
        except ValueError as refusal:
            logger.warning(refusal)
            await socket.close()
            return
        await socket.accept()
        await hold_call(line, Flow(base_url, api_key, agent), speech)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


def main() -> None:
    api_key = os.environ.get("CALLFLOW_API_KEY") or sys.exit("Set CALLFLOW_API_KEY to the callflow server's key.")
    base_url = os.environ.get("CALLFLOW_URL", "http://127.0.0.1:8080/v1")
    port = int(os.environ.get("PAGE_PORT", "7860"))
    logger.remove()
    logger.add(sys.stderr, level=os.environ.get("LOGURU_LEVEL", "WARNING"))

    speech = Speech(
        whisper_folder=fetch_whisper(os.environ.get("WHISPER_MODEL", "openai/whisper-base")),
        voice_file=fetch_voice(os.environ.get("PIPER_VOICE", "en_US-ljspeech-medium")),
        transcript_timeout=float(os.environ.get("TRANSCRIPT_TIMEOUT", "5")),
    )
    print(f"Open http://127.0.0.1:{port} and press Call.", flush=True)
    uvicorn.run(make_app(port, base_url, api_key, speech), host="127.0.0.1", port=port, log_level="warning")


if __name__ == "__main__":
    main()
