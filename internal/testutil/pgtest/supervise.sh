# Runs a throwaway PostgreSQL from the programs in $1 on port $2. A line of input restarts it,
# and if the line is "stop", only once another has come. The end of input,
# which comes however the test binary ends, stops and removes it.
bin=$1 port=$2
exec 2>&1
dir=$(mktemp -d "${TMPDIR%/}/sitewalk-pgtest.XXXXXX") || exit

quietly() { "$@" </dev/null >>"$dir/log" 2>&1; }
stop() { quietly "$bin/pg_ctl" stop -D "$dir/data" -m immediate -w; }
trap 'stop; rm -rf "$dir"' EXIT
trap exit HUP INT PIPE TERM

# Without fsync a commit still reaches the kernel, so it survives a crash of the server.
settings="-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off
  -c max_connections=300 -c shared_buffers=64MB -c dynamic_shared_memory_type=mmap"
settings=$(echo $settings)

echo "$PASSWORD" >"$dir/password"
if quietly "$bin/initdb" -D "$dir/data" -U postgres -A password --pwfile "$dir/password" \
  -E UTF8 --locale C --no-sync; then
  while quietly "$bin/pg_ctl" start -D "$dir/data" -w -t 120 -o "$settings"; do
    echo "ready in $dir"
    read -r order || exit 0
    stop
    if [ "$order" = stop ]; then
      echo "ready in $dir"
      read -r _ || exit 0
    fi
  done
fi
tail -n 30 "$dir/log"
exit 1
