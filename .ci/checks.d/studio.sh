#!/bin/bash
# Lints and type-checks the studio's source, and compares the embedded files with a fresh build.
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
