#!/bin/sh
# Runs one stage of the tests, and then says how it ended and how long it took.
#     scripts/stage.sh NAME COMMAND...
name=$1
shift
start=$(date +%s)
"$@"
status=$?
[ "$status" = 0 ] && outcome=passed || outcome=FAILED
echo "== $name $outcome in $(($(date +%s) - start)) s"
exit "$status"
