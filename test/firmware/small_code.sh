# -Os keeps loops, counts in 32 bits and narrows tables, and the linker can drop an export that is not called.
. "$SHARED/conformance/embedded/support/cortex_m.sh"
cat > model.apsi <<'EOF'
let STEPS = 4
let GAINS = [i * i % 251 for i in 0..100]
export fn gain(i: Int) -> (g: Int) = GAINS[i]
export fn ramp[N](x: Tensor[N]) -> (y: Tensor[N]) = [x[i] / (i % 5 + 1) for i in 0..N]
export fn settle(x: Tensor[2]) -> (y: Tensor[2]):
    var a, b = x[0], x[1]
    for i in 0..STEPS:
        a, b = a + 0.1 * (b - a * a * a / (1 + b * b)), b - 0.1 * (a * b + 0.3 * a / (2 + a * a) - 0.7 * b * b * b)
    return [a, b]
export fn turn(x: Float) -> (y: Tensor[2]) = [sin(x), cos(x)]
EOF
size() { "$SCALYC" size "model.apsi:$1" --cpu cortex-m4 --float f32 --json "${@:2}" > report.json; }
size gain
json_is report.json "[table['flash'] for table in d['tables']] == [100]"
size ramp
json_is report.json "d['undefined'] == []"
size settle -D STEPS=100
size settle --max-flash "$(json report.json "d['flash']")"
size turn --max-flash 1000
json_is report.json "d['undefined'] == []"

use_core cortex-m4
"$SCALYC" model.apsi --cpu cortex-m4 --float f32 -o model.o
arm-none-eabi-gcc "${arm_flags[@]}" -nostdlib -Wl,--gc-sections,-e,gain model.o -o image.elf
size gain
measure image.elf
json_is report.json "$flash <= d['flash'] + 3"

# A size that no 32-bit memory holds is refused, and not cut short.
cat > main.c <<'EOF'
#include "check.h"
#include "model.h"
int main(void) {
    float x[] = {1, 2, 6}, y[3];
    CHECK(ramp(3, x, y) == 0 && y[2] == 2);
    CHECK(ramp(0x100000003, x, y) == SCALY_ERR_SHAPE);
    return 0;
}
EOF
run_image main.c model.o
