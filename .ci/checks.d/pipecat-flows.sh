#!/bin/bash
# Type-checks the comparison with Pipecat Flows, and runs it once. It fails on wrong words,
# bookings or numbers of requests, and judges no time.
set -euo pipefail
cd bench/pipecatflows
shellcheck run
uv run --quiet --no-project --python '>=3.11' --with-requirements ../../examples/pipecat/requirements.txt \
	--with mypy==2.5.0 mypy --strict --cache-dir "$CI_TOOLS/pipecat-flows-mypy" .
./run --runs 1
