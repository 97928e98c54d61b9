# --vector-libm and --blas call the libraries that they name, and --reciprocal changes only roundings.
. "$SHARED/conformance/c-interface/support/check.sh"
cat > model.apsi <<'EOF'
export fn wave(x: Tensor[64], y: Float) -> (z: Tensor[64]) = exp(x) * sin(x) / y
export fn product[N](a: Tensor[N, N], b: Tensor[N, N]) -> (c: Tensor[N, N]) = a @ b.T
let a = reshape([1.0 * (i % 7) for i in 0..1600], 40, 40)
print(sum(product(a, a + 1)), sum(grad(fn(m) => sum(m @ a))(a)))
EOF
cat > main.c <<'EOF'
#include "check.h"
#include "model.h"
int main(void) {
    static double x[1600], y = 3, z[1600], w[wave_SZ_W + 1];
    for (int i = 0; i < 1600; i++) x[i] = i % 9;
    CHECK(wave((const double*[]){x, &y}, (double*[]){z}, NULL, w, 0) == 0);
    for (int i = 0; i < 64; i++) NEAR(z[i], exp(x[i]) * sin(x[i]) / 3, 1e-14);
    print_bits(z, 64 * 8);
    for (int n = 0; n <= 40; n += 10) {
        CHECK(product(n, x, x, z) == 0);
        for (int i = 0; i < n * n; i++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += x[i / n * n + k] * x[i % n * n + k];
            CHECK(z[i] == sum);
        }
    }
}
EOF
# calls SYMBOLS OPTION...
calls() {
    for form in c o; do
        "$SCALYC" model.apsi "${@:2}" -o model.$form
        if [ $form = c ]; then gcc -Wall -Wextra -Werror -c model.c; fi
        expect 0 nm -u model.o
        has "$1" out.txt
        gcc "${CALLER_FLAGS[@]}" main.c model.o $(sed -n 's/^ \* Link: *//p' model.h) -lm -o main
        ./main > bits.txt
    done
}
calls ' exp$' --vector-libm none
cp bits.txt divided.txt
calls ' exp$' --vector-libm none --reciprocal
if cmp -s bits.txt divided.txt; then fail "--reciprocal changed nothing"; fi
calls cblas_dgemm --blas
expect 0 "$SCALYC" run model.apsi
printed "$("$SCALYC" run model.apsi --blas)"
expect 2 "$SCALYC" model.apsi --vector-libm glibc --cpu apple-m4 -o model.o
[ "$(uname -m)" = x86_64 ] || exit 0
calls _ZGVbN2v_sin --vector-libm glibc
"$SCALYC" model.apsi --vector-libm glibc -o model.so
"$PYTHON" -c 'import ctypes; ctypes.CDLL("./model.so")'
expect 1 gcc -DSCALY_LANES=8 -fsyntax-only model.c
has 'needs x86-64 with AVX512F' err.txt
