#!/usr/bin/env bash
# Serves a small model on 127.0.0.1:8081. The first run installs llama.cpp, and
# fetches and converts the model. Arguments go to llama-server.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
model=${CALLFLOW_LOCAL_MODEL:-HuggingFaceTB/SmolLM2-1.7B-Instruct}
cache=${CALLFLOW_LOCAL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/callflow}
weights="$cache/${model##*/}-Q8_0.gguf"

need() {
	command -v "$1" >/dev/null && return
	echo "$0: install $1 first; it $2" >&2
	exit 1
}

mkdir -p "$cache"
PATH="$PATH:$cache/llama.cpp/bin"
if ! command -v llama-server >/dev/null; then
	need micromamba "installs llama.cpp (or put llama-server on PATH)"
	micromamba create -y -q -p "$cache/llama.cpp" -c conda-forge 'llama.cpp=9222=cpu*'
fi

if [ ! -f "$weights" ]; then
	need uv "runs the converter"
	need llama-quantize "comes with llama.cpp"
	work=$(mktemp -d "$cache/convert.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	HF_HUB_DISABLE_TELEMETRY=1 uv run --quiet --no-project --python '>=3.11' --with-requirements "$here/requirements.txt" \
		"$here/convert.py" "$model" "$work/f16.gguf"
	llama-quantize "$work/f16.gguf" "$work/q8.gguf" Q8_0 >"$work/log" 2>&1 || {
		cat "$work/log" >&2
		exit 1
	}
	mv "$work/q8.gguf" "$weights"
	rm -rf "$work"
fi

export LLAMA_ARG_PORT=${LLAMA_ARG_PORT:-8081}
# A small model can repeat itself without end, so replies are kept short. The similarity
# has the server fetch a long prompt from its cache after a short one has come between.
exec llama-server --model "$weights" --alias "${model##*/}" --jinja --chat-template-file "$here/smollm2.jinja" \
	--ctx-size 8192 --parallel 1 --slot-prompt-similarity 0.5 --n-predict 256 "$@"
