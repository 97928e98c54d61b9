# With -g, gdb stops at the model's lines, in an object and in C source.
. "$SHARED/conformance/c-interface/support/check.sh"
need gdb
cat > model.apsi <<'EOF'
fn inner(x: Float):
    return x * x + 1
export fn outer(x: Float) -> (y: Float):
    let a = inner(x)
    return sin(a)
EOF
cat > main.c <<'EOF'
#include "model.h"
int main(void) { return outer_call(&(outer_x_t){{2}}, &(outer_y_t){{0}}, NULL); }
EOF
for form in c o; do
    "$SCALYC" model.apsi -g -o model.$form
    gcc -g main.c model.$form -o main
    expect 0 gdb -batch -nx -ex 'info line model.apsi:2' -ex 'list model.apsi:2,2' main
    has 'Line 2 of ".*model\.apsi" starts at' out.txt
    has 'return x \* x \+ 1' out.txt
done
has '<.*outer' out.txt
