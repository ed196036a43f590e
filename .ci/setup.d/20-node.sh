# shellcheck shell=bash
# Puts Node 22 or later, with npm, on PATH.
if ! node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null; then
	[ -x "$CI_TOOLS/node/bin/node" ] || micromamba create -y -q -p "$CI_TOOLS/node" -c conda-forge nodejs=22
	export PATH="$CI_TOOLS/node/bin:$PATH"
fi
