# shellcheck shell=bash
# Installs llama.cpp and converts a model, for checks.d/local-model.sh.
export CALLFLOW_LOCAL_CACHE="$CI_TOOLS/local-model"
examples/local-model/run.sh --version
