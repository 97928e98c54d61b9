# A library's threads start at its first loop, start again in a forked child, and end when it is unloaded.
. "$SHARED/conformance/c-interface/support/check.sh"
"$SCALYC" "$HERE/support/model.apsi" -o model.so
run=(timeout 20 python3 "$HERE/support/lifetime.py")
expect 0 env SCALY_THREADS=3 "${run[@]}"
printed '1 3 3 1'
expect 0 env -u SCALY_THREADS APSI_THREADS=2 APSI_SPIN=0 "${run[@]}"
printed '1 2 2 1'
expect 0 env -u SCALY_THREADS taskset -c "$(python3 -c 'import os; print(min(os.sched_getaffinity(0)))')" "${run[@]}"
printed '1 1 1 1'
