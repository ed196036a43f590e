"""Writes each argument after the first, a folder, to N.pcm there, as a caller would say it."""

import sys
from pathlib import Path

import numpy as np
import soxr
from agent.browser import SAMPLE_RATE
from agent.speech import fetch_voice
from piper import PiperVoice, SynthesisConfig


def main(folder: str, *phrases: str) -> None:
    voice = PiperVoice.load(fetch_voice("en_US-john-medium"))
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)  # the same sound in every run
    for number, phrase in enumerate(phrases):
        samples = np.concatenate([chunk.audio_int16_array for chunk in voice.synthesize(phrase, steady)])
        soxr.resample(samples, voice.config.sample_rate, SAMPLE_RATE).tofile(Path(folder, f"{number}.pcm"))


if __name__ == "__main__":
    main(*sys.argv[1:])
