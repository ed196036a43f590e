# shellcheck shell=bash
# Puts golangci-lint and shellcheck on PATH.
[ -x "$CI_TOOLS/linters/bin/golangci-lint" ] || micromamba create -y -q -p "$CI_TOOLS/linters" -c conda-forge 'golangci-lint=2' shellcheck
export PATH="$PATH:$CI_TOOLS/linters/bin"
