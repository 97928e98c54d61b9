# Each Cortex-M gives the host's bits, keeps within FRAME_BYTES, and needs only the compiler's own routines.
. "$HERE/support/workout.sh"

try() {
    use_core "$1"
    "$SCALYC" model.apsi --cpu "$cpu" "${float[@]}" "${@:2}" -o model.o
    measure model.o
    lacks '^([^_]|_[^_])' undefined.txt
    # The header says that it leaves out libgcc's routines.
    run_image "${width_flags[@]}" "-DLIBRARY_BYTES=$([ -s undefined.txt ] && echo 128 || echo 0)" main.c model.o > out.txt
    cmp -s o/out.txt out.txt || fail "$* ${float[*]}: the results differ from the host's"
}
use_width 32
for core in cortex-m0plus cortex-m3 cortex-m4 cortex-m7 cortex-m33 cortex-m55; do try $core; done
try cortex-m4 -O2 --frame-budget 0
use_width 64
for core in cortex-m0plus cortex-m4 cortex-m7 cortex-m55; do try $core; done
