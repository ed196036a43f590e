"""A Pipecat voice agent whose LLM is a callflow server."""

import os

# These libraries report their use unless told not to before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
