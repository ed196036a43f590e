#!/bin/bash
# Lints and type-checks the studio's source, compares the embedded files with a fresh build,
# and tests the page in Chromium.
set -euo pipefail
cd internal/serve/studio/web
npm ci --silent --no-audit --no-fund
npm run --silent lint
npm run --silent types

built=$(mktemp -d)
trap 'rm -rf "$built"' EXIT
node build.mjs "$built"
diff --recursive --brief "$built" ../assets || {
	echo "run 'npm ci && npm run build' in internal/serve/studio/web"
	exit 1
}

# The browser tests are a module of their own, which the root's checks do not reach.
cd ../browsertest
go vet ./...
golangci-lint run ./...
go test ./...
