# shellcheck shell=bash
# Puts golangci-lint and shellcheck on PATH.
[ -x "$CI_TOOLS/linters/bin/golangci-lint" ] || micromamba create -y -q -p "$CI_TOOLS/linters" -c conda-forge 'golangci-lint=2' shellcheck
export PATH="$PATH:$CI_TOOLS/linters/bin"

# Cached findings name the files of the checkout that made them. With a shared
# cache, their nolint comments are looked for there, and missed if it is gone.
export GOLANGCI_LINT_CACHE="$CI_TOOLS/lint-cache$PWD"
