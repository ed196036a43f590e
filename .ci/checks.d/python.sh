#!/bin/bash
# Lints all the Python in the repository, and type-checks the Pipecat example.
set -euo pipefail
ruff() { git ls-files -z '*.py' | xargs -0 --no-run-if-empty uvx --quiet ruff@0.17.8 "$@"; }
ruff check
ruff format --check

uv run --quiet --directory examples/pipecat --no-project --python '>=3.11' --with-requirements requirements.txt \
	--with mypy==2.5.0 mypy agent
