# Nested structs with awkward field names have the layout that the entry uses, from C, C++ and eval.
. "$SHARED/conformance/c-interface/support/check.sh"
cat > model.apsi <<'EOF'
struct Inner:
    I: Int
    on: Bool
struct Filter:
    class: Bool
    inner: Inner
    P: Tensor[2, 2, f32]
    errno: Float

export fn tick(filter: Filter) -> (filter: Filter) =
    Filter(not filter.class, Inner(filter.inner.I + 1, filter.class), filter.P.T, filter.errno * 2)
export fn count[N](filter: Filter, x: Tensor[N]) -> (total: Int) = filter.inner.I + N
EOF
cat > main.c <<'EOF'
#include <complex.h>
#include <errno.h>
#include "check.h"
#include "model.h"
int main(void) {
    tick_filter_in_t f = {true, {41, false}, {{1, 2}, {3, 4}}, 0.5};
    CHECK(tick_call(&f, &f, &(tick_workspace_t){{0}}) == 0);
    CHECK(!f.class_ && f.inner.on && f.P[0][1] == 3 && f.errno_ == 1 && cimag(I) == 1);
    CHECK(offsetof(tick_filter_in_t, P) == tick_filter_in_P);
    int64_t total;
    CHECK(count(0, &(count_filter_t){.inner = {7}}, NULL, &total) == 0 && total == 7);
}
EOF
call_both
cat > main.cpp <<'EOF'
#include "check.h"
#include "model.hpp"
int main() {
    tick::filter_in_t f = {true, {41, false}, {}, 0.5};
    tick::workspace_t w;
    CHECK(tick::call(f, f, w) == 0 && f.inner.I == 42);
    int64_t total;
    CHECK(count::call(-1, nullptr, nullptr, &total) == SCALY_ERR_SHAPE);
}
EOF
call_both_from_cpp
"$CLANG" --target=i686-linux-gnu -ffreestanding -fsyntax-only -x c c/model.h
for engine in native interp; do
    expect 0 "$SCALYC" eval model.apsi:tick --engine $engine \
        <<< '{"filter": {"class": true, "inner": {"I": 1, "on": false}, "P": [[1, 2], [3, 4]], "errno": 2}}'
    printed '{"filter":{"class":false,"inner":{"I":2,"on":true},"P":[[1.0,3.0],[2.0,4.0]],"errno":4.0}}'
done
