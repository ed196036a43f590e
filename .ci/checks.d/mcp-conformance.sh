#!/bin/bash
# Runs the client scenarios of the official MCP conformance suite against `callflow mcp`.
set -euo pipefail

suite="${CI_TOOLS:?names a folder for programs}/mcp-conformance-0.1.16"
[ -x "$suite/node_modules/.bin/conformance" ] ||
	npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$suite" @modelcontextprotocol/conformance@0.1.16

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/callflow" ./cmd/callflow

# The suite gives the URL of its server as the last argument.
cat >"$work/client" <<'EOF'
#!/bin/sh
case "$MCP_CONFORMANCE_SCENARIO" in
initialize) exec ./callflow mcp tools "$1" --allow-host localhost ;;
tools_call) exec ./callflow mcp call "$1" add_numbers a=2 b=3 --allow-host localhost ;;
sse-retry) exec ./callflow mcp call "$1" test_reconnection --allow-host localhost ;;
*) exit 2 ;;
esac
EOF
chmod +x "$work/client"

cd "$work"
for scenario in initialize tools_call "$@"; do
	"$suite/node_modules/.bin/conformance" client --command ./client --scenario "$scenario"
done
