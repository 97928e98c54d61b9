# The number of threads comes from the program, then the command line, then the environment, then the machine.
. "$SHARED/conformance/c-interface/support/check.sh"
cat > model.apsi <<'EOF'
let before = native_info().threads
native_threads(5)
let chosen = native_info().threads
native_threads(0)
print(before, chosen, native_info().threads, native_info().lanes)
EOF
export SCALY_THREADS=3
for engine in native interp; do
    expect 0 "$SCALYC" run model.apsi --threads 2 --lanes 4 --engine $engine
    printed '2 5 3 4'
done
"$SCALYC" model.apsi --emit exe --lanes 1 -o program
expect 0 env SCALY_THREADS=many ./program
printed "$(nproc) 5 $(nproc) 1"
expect 0 "$SCALYC" info --json
json_is out.txt 'd["threads"] == 3'
