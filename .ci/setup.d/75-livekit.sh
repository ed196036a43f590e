# shellcheck shell=bash
# Installs the LiveKit example's packages, which turns its test on.
[ -x "$CI_TOOLS/livekit/bin/python" ] || uv venv --quiet --python '>=3.11' "$CI_TOOLS/livekit"
export CALLFLOW_TEST_LIVEKIT=$CI_TOOLS/livekit/bin/python
uv pip sync --quiet --compile-bytecode --python "$CALLFLOW_TEST_LIVEKIT" examples/livekit/requirements.txt
