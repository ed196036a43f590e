"""Speech recognition and synthesis on this machine. Any of Pipecat's other services can take their place."""

from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService

from . import whisper


@dataclass(frozen=True)
class Speech:
    whisper_folder: Path
    voice_file: Path
    # How many seconds a turn waits for its transcript before it counts as noise.
    transcript_timeout: float

    def recogniser(self) -> WhisperSTTService:
        settings = WhisperSTTService.Settings(model=str(self.whisper_folder))
        return WhisperSTTService(device="cpu", compute_type="int8", ttfs_p99_latency=2.0, settings=settings)

    def synthesiser(self) -> PiperTTSService:
        settings = PiperTTSService.Settings(voice=self.voice_file.stem)
        return PiperTTSService(download_dir=self.voice_file.parent, settings=settings)


def fetch_voice(name: str) -> Path:
    """Return the model file of a Piper voice, such as en_US-ljspeech-medium."""
    locale, speaker, quality = name.split("-")
    path = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"
    fetch("rhasspy/piper-voices", f"{path}.json")
    return fetch("rhasspy/piper-voices", path)


def fetch_whisper(name: str) -> Path:
    """Return a folder that holds a Whisper model, such as openai/whisper-base, in faster-whisper's format."""
    folder = Path(constants.HF_ASSETS_CACHE, "callflow", name)
    if not folder.exists():
        whisper.convert(lambda file: fetch(name, file), folder)
    return folder


def fetch(repository: str, file: str) -> Path:
    """Download a file from the model hub, the first time only."""
    cached = try_to_load_from_cache(repository, file)
    return Path(cached if isinstance(cached, str) else hf_hub_download(repository, file))
