# shellcheck shell=bash
# Installs the Pipecat example's packages and speech models, and turns its tests on.
uv run --quiet --directory examples/pipecat --no-project --python '>=3.11' --with-requirements requirements.txt python -c '
from agent.speech import fetch_voice, fetch_whisper
fetch_whisper("openai/whisper-base")
fetch_voice("en_US-ljspeech-medium")
fetch_voice("en_US-john-medium")'
export CALLFLOW_TEST_PIPECAT=1
