# shellcheck shell=bash
# Starts a PostgreSQL cluster of its own on loopback, and exports CALLFLOW_TEST_POSTGRES.
postgres_bin() { find /usr/lib/postgresql "$CI_TOOLS/postgres" -path '*/bin/pg_ctl' -printf '%h\n' 2>/dev/null | sort -V | tail -n 1 || true; }

# PostgreSQL refuses to run as root.
as_postgres() { if [ "$(id -u)" = 0 ]; then (cd / && setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"); else "$@"; fi; }

stop_postgres() {
	if [ -n "${postgres_data:-}" ]; then
		as_postgres "$(postgres_bin)/pg_ctl" -D "$postgres_data" -s -m immediate stop
		rm -rf "$postgres_data"
	fi
}

if [ -z "${CALLFLOW_TEST_POSTGRES:-}" ]; then
	if [ -z "$(postgres_bin)" ] && [ "$(id -u)" = 0 ]; then
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql
	elif [ -z "$(postgres_bin)" ]; then
		micromamba create -y -q -p "$CI_TOOLS/postgres" -c conda-forge postgresql
	fi
	postgres_data=$(as_postgres mktemp -d /tmp/callflow-postgres.XXXXXX)
	postgres_port=$((15432 + $$ % 10000))
	as_postgres "$(postgres_bin)/initdb" -D "$postgres_data" -U callflow -A trust -E UTF8 --no-locale >/dev/null
	trap stop_postgres EXIT
	as_postgres "$(postgres_bin)/pg_ctl" -D "$postgres_data" -s -w -l "$postgres_data/log" \
		-o "-h 127.0.0.1 -p $postgres_port -k $postgres_data -c max_connections=300" start
	export CALLFLOW_TEST_POSTGRES="postgres://callflow@127.0.0.1:$postgres_port/postgres?sslmode=disable"
fi
