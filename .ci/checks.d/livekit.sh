#!/bin/bash
# Type-checks the LiveKit example against the packages that it pins.
set -euo pipefail
cd examples/livekit
shellcheck run
uvx --quiet mypy@2.5.0 --strict --python-executable "$CALLFLOW_TEST_LIVEKIT" --cache-dir "$CI_TOOLS/livekit-mypy" agent.py
