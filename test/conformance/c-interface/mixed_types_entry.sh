# A function that mixes double, int64_t and bool takes void pointers and a workspace of bytes.
. "$HERE/support/check.sh"
cat > model.apsi <<'EOF'
export fn gated(x: Tensor[4], k: Tensor[4, i64], active: Tensor[4, bool]) -> (y: Tensor[4]) =
    where(active, x * astype(k // 2, f64), 0.0)
EOF
cat > main.c <<'EOF'
#include "check.h"
#include "model.h"
int gated(const void** arg, void** res, int* iw, void* w, int mem);
int main(void) {
    gated_x_t x = {{1, 1, 1, 1}};
    gated_k_t k = {{1, 2, 3, 4}};
    gated_active_t active = {{1, 0, 1, 1}};
    gated_y_t y;
    gated_workspace_t* w = malloc(sizeof *w);
    CHECK(HAS_TYPE(k.data[0], int64_t) && HAS_TYPE(active.data[0], _Bool) && HAS_TYPE(w->data[0], unsigned char));
    CHECK(gated_call(&x, &k, &active, &y, w) == 0);
    HOLDS(y.data, double, 0, 0, 1, 2);
    int64_t negative[] = {-1, -1, -3, 10000000001};
    CHECK(gated((const void*[]){x.data, negative, active.data}, (void*[]){y.data}, NULL, w, 0) == 0);
    HOLDS(y.data, double, -1, 0, -2, 5000000000);
}
EOF
call_both
