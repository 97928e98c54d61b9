# When every iteration fails, one error is reported, whole, with its call chain.
. "$SHARED/conformance/c-interface/support/check.sh"
cat > model.apsi <<'EOF'
fn depth(n, x) = x[n + len(x)] if n == 0 else depth(n - 1, x) + 1

fn fill(x, y):
    parallel for i in 0..len(y):
        y[i] = depth(9000 + i % 2, x)

fill(ones(arg(0, 3)), zeros(1000))
EOF
"$SCALYC" model.apsi --emit exe -o program
expect 1 env SCALY_THREADS=1 ./program
mv err.txt alone.txt
has 'model\.apsi:1:[0-9]+: error: IndexError' alone.txt
for _ in 1 2 3 4 5; do
    expect 1 env SCALY_THREADS=6 ./program
    same alone.txt err.txt
done
