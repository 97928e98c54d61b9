# The kernels that promise independent lanes give the interpreter's bits, as objects and as C source.
cat > model.apsi <<'EOF2'
use linalg

fn digest(a):
    let p = sandwich(a, a.T + a)
    return sum(solve(a, p[0]) * a[1]) + sum(cholesky(p + 1e5 * eye(len(a))) * a)

export fn digests(x: Float) -> (y: Tensor[4]):
    let a = sin(x * reshape(arange(66 * 66) ** 2, (66, 66)))
    return [digest(a[:7, :7]), digest(a[:21, :21]), digest(a), sum(grad(digest)(a[:9, :9]))]

for y in digests(arg(0, 0.7)): print(f"{y:.17g}")
EOF2
cat > main.c <<'EOF2'
#include <stdio.h>
#include "model.h"
int main(void) {
    static digests_workspace_t workspace;
    digests_y_t y;
    if (digests_call(&(digests_x_t){{0.7}}, &y, &workspace)) return 1;
    for (int i = 0; i < 4; i++) printf("%.17g\n", y.data[i]);
}
EOF2
"$SCALYC" run --engine interp model.apsi > expected.txt
for output in model.o model.c; do
    "$SCALYC" model.apsi --cpu native --lanes 4 -o $output
    gcc -Wall -Werror -march=native main.c $output -lm -o main
    ./main | diff expected.txt -
done
