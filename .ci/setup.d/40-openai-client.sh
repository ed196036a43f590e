# shellcheck shell=bash
# Installs the official OpenAI client, which a test drives against the server.
npm install --prefix cmd/callflow/testdata/openai --no-package-lock --ignore-scripts --no-audit --no-fund --silent
