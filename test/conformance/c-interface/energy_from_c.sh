# An energy function gives 14 through its typed structs and through the pointer entry.
. "$HERE/support/check.sh"
cat > model.apsi <<'EOF'
export fn energy(x: Tensor[3]) -> (energy: Float) = sumsqr(x)
EOF
cat > main.c <<'EOF'
#include "check.h"
#include "model.h"
int energy(const double** arg, double** res, int* iw, double* w, int mem);
int main(void) {
    energy_x_t point = {{1, 2, 3}};
    energy_energy__t answer;
    energy_workspace_t scratch;
    CHECK(energy_SZ_ARG == 1 && energy_SZ_RES == 1 && energy_SZ_IW == 0 && energy_SZ_W == 0);
    CHECK(_Alignof(energy_x_t) == 16 && _Alignof(energy_energy__t) == 16 && sizeof scratch.data == sizeof(double));
    CHECK(energy_call(&point, &answer, &scratch) == 0);
    HOLDS(answer.data, double, 14);
    double own[] = {2, 3, 6}, result = 0;
    CHECK(energy((const double*[]){own}, (double*[]){&result}, NULL, NULL, 0) == 0 && result == 49);
}
EOF
call_both
lacks SCALY_PRINTF c/model.c
