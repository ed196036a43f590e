# shellcheck shell=bash
# Installs what tools are tested against: FastMCP, both lines of the official MCP
# SDK for Python, and Retell's SDKs. Each .txt is compiled from its .in.
export CALLFLOW_TEST_PEERS=$CI_TOOLS/peers
for peer in mcp1 mcp2 retell; do
	uv venv --quiet --allow-existing --python '>=3.11' "$CALLFLOW_TEST_PEERS/$peer"
	uv pip sync --quiet --python "$CALLFLOW_TEST_PEERS/$peer/bin/python" ".ci/peers/$peer.txt"
done
npm install --prefix "$CALLFLOW_TEST_PEERS" --no-package-lock --ignore-scripts --no-audit --no-fund --silent retell-sdk@5.66.1
