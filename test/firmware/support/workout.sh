. "$SHARED/conformance/embedded/support/cortex_m.sh"
cp "$HERE/support/workout.apsi" model.apsi
cp "$HERE/support/workout.c" main.c

# use_width 32|64: sets $float, and $width_flags for main.c. Leaves the host's answer in o/out.txt.
use_width() {
    float=(--float "f$1" --quiet)
    width_flags=("-DBITS=uint$1_t" "-DREAL=$([ "$1" = 32 ] && echo float || echo double)")
    local CALLER_FLAGS=("${width_flags[@]}")
    call_as o "${float[@]}" -O0
    has '^[0-9a-f]{8}$' o/out.txt
}
