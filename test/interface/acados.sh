# With -Dcasadi_int=int the queries have the types of acados's function pointers, and an object refuses it.
. "$SHARED/conformance/c-interface/support/check.sh"
cat > model.apsi <<'EOF'
fn f(x: Tensor[3], p: Tensor[0]) -> (y: Tensor[2]) = [x[1] * x[2], 5 * x[0]]
export slopes = sparse_jacobian(f)
export fn turn(A: Tensor[2, 3]) -> (A: Tensor[3, 2]) = A.T
EOF
cat > main.c <<'EOF'
#include "check.h"
#include "model.h"
int main(void) {
    int (*work)(int*, int*, int*, int*) = slopes_work;
    const int* (*sparsity)(int) = slopes_sparsity_out;
    int (*count)(void) = slopes_n_in;
    int args, results, integers, reals, pattern[9];
    CHECK(work(&args, &results, &integers, &reals) == 0 && args == count() && results == 1 && reals == slopes_SZ_W);
    memcpy(pattern, sparsity(0), sizeof pattern);
    HOLDS(pattern, int, 2, 3, 0, 1, 2, 3, 1, 0, 0);
    CHECK(sparsity(1) == NULL && slopes_sparsity_in(1)[0] == 0 && strcmp(turn_name_out(0), "A_out") == 0);
    double a[] = {1, 4, 2, 5, 3, 6}, b[6], w[turn_SZ_W + 1];
    CHECK(turn((const double*[]){a}, (double*[]){b}, NULL, w, 0) == 0);
    HOLDS(b, double, 1, 2, 3, 4, 5, 6);
}
EOF
CALLER_FLAGS+=(-Dcasadi_int=int -Wall -Wextra -Werror)
call_as c --casadi --frame-budget 0
"$SCALYC" model.apsi --casadi -o model.o
expect 1 gcc "${CALLER_FLAGS[@]}" -fsyntax-only main.c
has scaly_casadi_int err.txt
