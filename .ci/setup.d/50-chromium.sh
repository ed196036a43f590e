# shellcheck shell=bash
# Puts Chromium on PATH, for the studio's tests.
if ! command -v chromium >/dev/null; then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium fonts-dejavu-core
fi
