# The C++ header has the namespace, aliases and Buffer template, and energy gives 14.
. "$HERE/support/check.sh"
cat > model.apsi <<'EOF'
export fn energy(x: Tensor[3]) -> (energy: Float) = sumsqr(x)
export fn corner(a: Tensor[2, 3]) -> (value: Float) = a[1, 0]
EOF
cat > main.cpp <<'EOF'
#include <type_traits>
#include "check.h"
#include "model.hpp"
using namespace energy;
static_assert(std::is_same_v<energy::x_t, Buffer<double, 3>>);
static_assert(std::is_same_v<energy::energy__t, Buffer<double>>);
static_assert(std::is_same_v<energy::workspace_t, Buffer<double, energy_SZ_W>>);
static_assert(energy::workspace_t::size == 0 && alignof(energy::x_t) == 16);
static_assert(corner::a_t::ndim == 2 && corner::a_t::shape[1] == 3 && corner::a_t::size == 6);
int main() {
    energy::x_t point = {{1, 2, 3}};
    energy::energy__t answer{};
    energy::workspace_t scratch{};
    CHECK(energy::call(point, answer, scratch) == 0 && answer() == 14 && answer.ptr() == answer.data);
    corner::a_t a = {{1, 2, 3, 4, 5, 6}};
    corner::value_t value{};
    corner::workspace_t other{};
    CHECK(corner::call(a, value, other) == 0 && value() == 4 && a(1, 0) == 4);
}
EOF
call_both_from_cpp
