# Direct entries free their heap on every path, name their failures, and need no heap on bare metal.
. "$SHARED/conformance/c-interface/support/check.sh"
cat > model.apsi <<'EOF'
fn depth(n: Int) -> Int = 0 if n == 0 else 1 + depth(n - 1)

export fn mirror[N](x: Tensor[N], y: Tensor[N]):
    y[:] = x[::-1]
export fn steps[N](x: Tensor[N]) -> (d: Tensor[N - 1]) = x[1:] - x[:-1]
export fn pick[N](x: Tensor[N], i: Int) -> (y: Float):
    let t = copy(x)
    t[0] = depth(i)
    print("at", i, t[0])
    return t[i]
EOF
cat > main.c <<'EOF'
#include "check.h"
#include "model.h"
int live, room = 1;
void* counted_malloc(size_t bytes) { return room ? ++live, malloc(bytes) : NULL; }
void counted_free(void* block) { --live, free(block); }
int main(void) {
    double x[100] = {1, 2, 4}, y[2];
    CHECK(steps(3, x, y) == 0 && y[0] == 1 && y[1] == 2);
    CHECK(steps(0, x, y) == SCALY_ERR_SHAPE && steps(3, NULL, y) == SCALY_ERR_NULL_INPUT);
    CHECK(steps(3, x, x) == SCALY_ERR_OVERLAP && steps(1, x, NULL) == 0);
    CHECK(mirror(100, x, x) == 0 && x[99] == 1 && x[97] == 4);
    CHECK(pick(100, x, 99, y) == 0 && y[0] == 1);
    puts(pick_error_message(pick(100, x, 100, y)));
    puts(pick_error_message(pick(100, x, 20000, y)));
    CHECK(live == 0);
    room = 0;
    fputs(pick_error_message(pick(100, x, 0, y)), stderr);
}
EOF
call_both 2> err.txt
has '^at 99 99\.0$' o/out.txt
has '^model\.apsi:10:[0-9]+: IndexError' o/out.txt
has '^model\.apsi:1:[0-9]+: RecursionError' o/out.txt
printf '%s\n' '#include <stddef.h>' 'void* counted_malloc(size_t); void counted_free(void*);' > counted.h
gcc "${CALLER_FLAGS[@]}" -Ic -include counted.h -DSCALY_MALLOC=counted_malloc -DSCALY_FREE=counted_free main.c c/model.c -o main
expect 0 ./main
has '^model\.apsi:7:[0-9]+: MemoryError' err.txt
strict=(-Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Wfloat-equal -Wcast-align -Wvla -Werror -fsyntax-only)
gcc "${strict[@]}" -Wstrict-prototypes -std=c99 -pedantic c/model.c
"$CLANG" "${strict[@]}" -x c++ c/model.c

for engine in native interp; do
    expect 0 "$SCALYC" eval model.apsi:mirror --engine $engine <<< '{"x": [1, 2], "y": [0, 0]}'
    printed '{"y":[2.0,1.0]}'
done
expect 2 "$SCALYC" eval model.apsi:mirror <<< '{"x": [1, 2], "y": [0]}'
expect 2 "$SCALYC" eval model.apsi:steps <<< '{"x": []}'

for target in x86_64-pc-windows-msvc arm64-apple-macosx riscv64-linux-gnu; do
    "$SCALYC" model.apsi --target $target -g -o other.o
done
"$SCALYC" model.apsi:steps,mirror --cpu cortex-m4 -o board.o
expect 0 nm -u board.o
lacks 'malloc' out.txt
has '0x[0-9a-f]+08: return "model\.apsi:4:' board.h
expect 1 "$SCALYC" model.apsi:pick --cpu cortex-m4 -o board.o
has 'model\.apsi:7:[0-9]+: error: ExportError' err.txt
echo 'export fn wrong[N](x: Tensor[N]) = x + 1m' > wrong.apsi
expect 1 "$SCALYC" check wrong.apsi
has 'UnitError' err.txt
