# What is copied and launched, and on which GPU.
. "$SHARED/conformance/gpu/support/gpu.sh"
cat > model.apsi <<'END'
@gpu
fn add(x, y, times):
    for _ in 0..times:
        parallel for i in 0..len(y):
            y[i] += x[i]

@gpu
fn mirror(x, y):
    parallel for i in 0..len(x):
        y[len(x) - 1 - i] = x[i]

let x = ones(900)
let y = zeros(900)
if arg(0, 0) == 0: add(x, y, arg(1, 1))
if arg(0, 0) == 1: mirror(x, y)
if arg(0, 0) == 2:
    for _ in 0..4:
        let kept = to_gpu(x)
        for _ in 0..5: add(kept, to_gpu(y), 1)
print(sum(y), gpu_info().count)
END
build exe/program --emit exe
# does OUTPUT CALLS COMMAND...: CALLS counts the lines of the log.
does() {
    rm -f log.txt
    on_gpu 0 STAND_IN_LOG=log.txt "${@:3}"
    printed "$1"
    local calls
    calls=$(grep -Ev '^(wait|left)' log.txt | sort | uniq -c | xargs)
    [ "$calls" = "$2" ] || fail "${*:3}: $calls"
}
does '45000.0 1' '1 download 7200 50 launch on 0 1 load 2 upload 7200' exe/program 0 50
# Resident tensors are freed with their last use, so three at a time are enough.
does '0.0 1' '20 launch on 0 1 load 24 upload 7200' STAND_IN_BYTES=21600 exe/program 2
export STAND_IN_GPUS=70,80,90,90
does '900.0 3' '1 download 7200 1 launch on 1 1 load 2 upload 7200' exe/program
does '900.0 3' '6 across 2400 1 download 7200 1 launch on 1 1 launch on 2 1 launch on 3 3 load 2 upload 7200' \
    APSI_GPUS=3,1,2 exe/program
does '900.0 2' '1 download 7200 1 launch on 3 1 load 2 upload 7200' SCALY_GPUS=3,1 exe/program 1
expect 0 env SCALY_GPUS=2 "$SCALYC" info
has '^gpus +2: Stand-in 2 \(sm_90\)$' out.txt
expect 0 env SCALY_GPUS=2 STAND_IN_LOG=run.txt "$SCALYC" run model.apsi
has 'launch on 2' run.txt
