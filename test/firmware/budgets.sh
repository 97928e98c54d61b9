# A budget is never passed unchecked.
. "$SHARED/conformance/embedded/support/cortex_m.sh"
cat > model.apsi <<'EOF'
fn halves(n: Int) -> Float = 1.0 if n < 2 else sqrt(halves(n // 2) + halves(n // 3))
export fn deep[N](x: Tensor[N]) -> (y: Float) = halves(N) * x[0]
export fn middle(x: Tensor[301], i: Int) -> (y: Float):
    let t = copy(x)
    t[i] = 0
    return t[150]
EOF
options=(--cpu cortex-m4 --float f32)
expect 3 "$SCALYC" size model.apsi:deep "${options[@]}" --max-stack 1M
has 'the stack of deep has no bound, so it cannot meet --max-stack' err.txt
has 'The stack of deep leaves out.* recursion' out.txt

for option in --max-flash=1K --max-ram=0 --max-stack=1K -fstack-usage; do
    expect 2 "$SCALYC" model.apsi:middle "${options[@]}" $option -o model.c
    has 'are read from an object' err.txt
done
expect 3 "$SCALYC" model.apsi:middle "${options[@]}" --max-workspace 1K -o model.c
has 'middle takes 1204 bytes of workspace, which is 180 over --max-workspace 1024' err.txt
absent model.c

# Constants are not RAM in any object format.
echo 'export fn wave(x: Float) = sin(x)' > wave.apsi
for target in arm64-apple-macosx x86_64-windows-msvc; do
    expect 0 "$SCALYC" size wave.apsi --target $target --max-ram 0
done
