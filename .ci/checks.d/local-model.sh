#!/bin/bash
# Lints the example, and holds calls with a real model in llama.cpp. They
# run here, apart from the other tests, because the model needs every core.
set -euo pipefail
cd examples/local-model
shellcheck run.sh
uv run --quiet --no-project --with-requirements requirements.txt --with mypy==2.4.1 mypy --strict --cache-dir /dev/null convert.py

log=$(mktemp)
trap 'rm -f "$log"' EXIT
CALLFLOW_TEST_LOCAL_MODEL=1 go test -count 1 -timeout 20m -v . | tee "$log"
if grep -q -- '--- SKIP' "$log"; then
	exit 1
fi
