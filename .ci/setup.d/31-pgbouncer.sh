# shellcheck shell=bash
# Starts PgBouncer on loopback before the cluster of 30-postgres.sh, in both its modes, and exports CALLFLOW_TEST_PGBOUNCER.
pgbouncer_program=$(command -v pgbouncer || echo "$CI_TOOLS/pgbouncer/usr/sbin/pgbouncer")
if [ ! -x "$pgbouncer_program" ] && [ "$(id -u)" = 0 ]; then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq pgbouncer
	pgbouncer_program=/usr/sbin/pgbouncer
elif [ ! -x "$pgbouncer_program" ]; then # without root, Debian's packages are only unpacked
	mkdir -p "$CI_TOOLS/pgbouncer"
	(cd "$CI_TOOLS/pgbouncer" && apt-get download -qq pgbouncer libc-ares2 'libevent-2.1-7' && for package in ./*.deb; do dpkg -x "$package" .; done)
fi

pgbouncer_dir=$(as_postgres mktemp -d /tmp/callflow-pgbouncer.XXXXXX)
pgbouncer_port=$((26432 + $$ % 5000))
pgbouncer_target=$(sed -E 's|^postgres(ql)?://([^@]+)@([^:/]+):([0-9]+)/([^?]+).*|user=\2 host=\3 port=\4 dbname=\5|' <<<"$CALLFLOW_TEST_POSTGRES")
as_postgres tee "$pgbouncer_dir/pgbouncer.ini" >/dev/null <<END
[databases]
by_transaction = $pgbouncer_target pool_mode=transaction
by_session = $pgbouncer_target pool_mode=session
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $pgbouncer_port
unix_socket_dir =
auth_type = any
logfile = $pgbouncer_dir/log
pidfile = $pgbouncer_dir/pid
END
as_postgres env LD_LIBRARY_PATH="$CI_TOOLS/pgbouncer/usr/lib/$(uname -m)-linux-gnu" "$pgbouncer_program" --daemon --quiet "$pgbouncer_dir/pgbouncer.ini"
stop_pgbouncer() { kill "$(cat "$pgbouncer_dir/pid")" && rm -rf "$pgbouncer_dir"; }
trap 'stop_pgbouncer; stop_postgres' EXIT
export CALLFLOW_TEST_PGBOUNCER="postgres://callflow@127.0.0.1:$pgbouncer_port"
