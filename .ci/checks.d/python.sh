#!/bin/bash
# Lints all the Python in the repository.
set -euo pipefail
ruff() { git ls-files -z '*.py' | xargs -0 --no-run-if-empty uvx --quiet ruff@0.17.8 "$@"; }
ruff check
ruff format --check
