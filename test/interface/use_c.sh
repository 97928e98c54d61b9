# Models call C with every kind of number and tensor, differentiate through it, and get clear errors.
. "$SHARED/conformance/c-interface/support/check.sh"
cat > sensor.h <<'EOF'
#pragma once
#include <stdbool.h>
#include <stdint.h>
#define SHIFT (1 << 2)
#define NAME "no number"
#define WORD_BYTES sizeof(long)
static const int16_t CURVE[2][2] = {{1, -2}, {3}};
static inline uint8_t saturate(int8_t x, bool on) { return on && x > 0 ? (uint8_t)x : 200; }
void ramp(float out[3], uint64_t count);
double cube(double x);
double missing(double);
int log_line(const char* format, ...);
EOF
cat > sensor.c <<'EOF'
#include "sensor.h"
void ramp(float out[3], uint64_t count) { for (uint64_t i = 0; i < count; i++) out[i] += (float)i; }
double cube(double x) { return x * x * x; }
EOF
cat > model.apsi <<'EOF'
use c "sensor.h"
use c "sensor.c"
@derivative(of=cube)
fn cube_rule(x, dx) = 3 * x * x * dx
fn f(x: Float) = 2 * cube(x)
export slope = grad(f)
export let WORD = WORD_BYTES

let grid = astype(ones(3, 2), f32)
ramp(grid[:, 1], count=3)
print(grid, saturate(SHIFT, true), saturate(-1, true), CURVE[0, 1], CURVE[1, 1], slope(2.0))
EOF
for attempt in cold cached; do
    expect 0 "$SCALYC" run model.apsi
    printed '[[1.0, 1.0], [1.0, 2.0], [1.0, 3.0]] 4 200 -2 0 24.0'
done
sed -i 's/1 << 2/1 << 3/' sensor.h
"$SCALYC" model.apsi --emit exe -o program
./program > exe.txt
expect 0 "$SCALYC" run model.apsi
has '\] 8 200' out.txt
same out.txt exe.txt
expect 1 "$SCALYC" run model.apsi --engine interp
has 'cannot call C' err.txt
"$SCALYC" model.apsi --cpu cortex-m4 -o board.o -MD
has '#define WORD 4' board.h
has 'sensor\.h' board.d
"$SCALYC" model.apsi -o model.c
gcc -Wall -Wextra -Werror -c model.c
for object in model.o board.o; do
    expect 0 nm -g --defined-only -j $object
    printed slope
done

refuses() {
    printf '%s\n' 'use c "sensor.h"' 'use c "sensor.c"' "$1" > wrong.apsi
    expect "$2" "$SCALYC" run wrong.apsi
    has "$3" err.txt
}
refuses 'cube(1m)' 1 ':3:6: error: UnitError'
refuses 'saturate(1.5, true)' 1 'TypeError: .* int8_t'
refuses 'saturate(arg(0, 128), true)' 1 OverflowError
refuses 'ramp(zeros(3), 3)' 1 'TypeError: .* float \*'
refuses 'ramp(astype(zeros(2), f32), 2)' 1 'ShapeError: .* at least 3'
refuses 'log_line(1)' 1 'varying number'
refuses 'print(NAME)' 1 NameError
refuses 'print(grad(fn(x) => missing(x))(1.0))' 1 '@derivative'
refuses 'print(missing(1.0))' 2 'needs missing from C'
expect 2 "$SCALYC" wrong.apsi --emit exe -o wrong
echo 'int broken(;' >> sensor.h
refuses '' 1 'wrong\.apsi:1:[0-9]+: error: ImportError: sensor\.h:13:'
