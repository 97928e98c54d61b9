# A sparse Jacobian has its macros, CSC tables and five values, in C and in C++.
. "$HERE/support/check.sh"
cat > model.apsi <<'EOF'
fn measurements(x: Tensor[3]) -> (y: Tensor[3]) = [x[0] * x[2], x[1], x[0] + x[2]]
export measurements_jac = sparse_jacobian(measurements, of="y", wrt="x")
EOF
cat > main.c <<'EOF'
#include "check.h"
#include "model.h"
#define J(name) measurements_jac_spjac_y_x_##name
#if J(NROW) != 3 || J(NCOL) != 3 || J(NNZ) != 5 || J(NDIM) != 2 || J(STORAGE_SIZE) != 5
#error wrong size macros
#endif
int main(void) {
    HOLDS(J(shape), int, 3, 3);
    HOLDS(J(csc_col_ptr), int, 0, 2, 3, 5);
    HOLDS(J(csc_row_ind), int, 0, 2, 1, 0, 2);
    measurements_jac_x_t x = {{2, 3, 4}};
    measurements_jac_spjac_y_x_t values;
    measurements_jac_workspace_t w;
    CHECK(measurements_jac_call(&x, &values, &w) == 0);
    HOLDS(values.data, double, 4, 1, 1, 2, 1);
}
EOF
call_both
cat > main.cpp <<'EOF'
#include "model.hpp"
namespace tables = measurements_jac::spjac_y_x;
static_assert(tables::csc_col_ptr[1] == 2 && tables::csc_col_ptr[3] == 5 && tables::csc_row_ind[2] == 1);
int main() {}
EOF
call_both_from_cpp
