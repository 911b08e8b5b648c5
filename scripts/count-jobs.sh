#!/bin/sh
# Prints how many compilers may run at once: one a core, as far as the free memory gives each 200 MB.
set -eu

jobs=$(getconf _NPROCESSORS_ONLN)
fit=$(awk '$1 == "MemAvailable:" { print int($2 / 204800) }' /proc/meminfo 2>/dev/null || true)
[ "${fit:-$jobs}" -ge "$jobs" ] || jobs=$fit
echo $((jobs > 0 ? jobs : 1))
