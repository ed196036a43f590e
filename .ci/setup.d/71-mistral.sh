# shellcheck shell=bash
# Installs mistral-common, and exports CALLFLOW_TEST_MISTRAL, the Python that has it.
uv venv --quiet --allow-existing --python '>=3.11' "$CI_TOOLS/mistral"
uv pip sync --quiet --python "$CI_TOOLS/mistral" llm/testdata/requirements.txt
export CALLFLOW_TEST_MISTRAL="$CI_TOOLS/mistral/bin/python"
