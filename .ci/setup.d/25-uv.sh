# shellcheck shell=bash
# Puts uv on PATH. It installs the Python programs that the tests run against.
if ! command -v uv >/dev/null; then
	[ -x "$CI_TOOLS/uv/bin/uv" ] || micromamba create -y -q -p "$CI_TOOLS/uv" -c conda-forge uv
	export PATH="$PATH:$CI_TOOLS/uv/bin"
fi
