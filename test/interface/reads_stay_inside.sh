# A choice between floats reads no further than the last one, also without optimisation.
. "$SHARED/conformance/c-interface/support/check.sh"
cat > model.apsi <<'EOF'
export fn choose(x: Tensor[17, f32], limit: f32) -> (y: Tensor[17, f32]) = where(arange(17) * limit > 2, x, limit)
EOF
cat > main.c <<'EOF'
#include "fenced.h"
#include "model.h"
int main(void) {
  float *x = fenced(17 * sizeof(float)), limit = 1, y[17];
  x[16] = 5;
  const float* arg[] = {x, &limit};
  float* res[] = {y};
  CHECK(choose(arg, res, NULL, NULL, 0) == 0 && y[0] == 1 && y[16] == 5);
}
EOF
for level in -O0 -Os -O2; do
    "$SCALYC" model.apsi $level --cpu native -o model.o
    gcc -I "$SHARED/conformance/c-interface/support" main.c model.o -o main
    ./main
done
