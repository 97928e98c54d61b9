# What a GPU cannot run gives one note, and the plain loop's result, resident tensors included.
. "$HERE/support/programs.sh"
cat > model.apsi <<'END'
fn factorial(n) = 1 if n < 2 else n * factorial(n - 1)

@gpu
fn recursive(y):
    parallel for i in 0..len(y):
        y[i] = factorial(i)

@gpu
fn histogram(y):
    parallel for i in 0..1000:
        y[i * i % 5] += 1

@gpu
fn growing(y):
    parallel for i in 0..len(y):
        y[i] = sum(cumulative(i))

fn cumulative(n):
    let x = ones(n + 1, dtype=i64)
    for k in 0..n: x[k + 1] += x[k]
    return x

@gpu
fn shift(source, target):
    parallel for i in 0..len(source):
        target[i] = source[i] + 1

let y = to_gpu(zeros(arg(1, 5), dtype=i64))
let z = zeros(5, dtype=i64)
for _ in 0..2:
    if arg(0, 0) == 0: recursive(y)
    if arg(0, 0) == 1: histogram(y)
    if arg(0, 0) == 2: growing(y)
    if arg(0, 0) == 3: shift(z[:-1], z[1:])
    if arg(0, 0) == 4: shift(y, y)
print(to_host(y) + z)
END
build exe/program --emit exe
need_gpu
# falls_back CASE OUTPUT NOTE
falls_back() {
    expect 0 exe/program "$1"
    printed "$2"
    has "model\.apsi:$3" err.txt
    [ "$(wc -l < err.txt)" = 1 ] || fail "more than one note"
}
falls_back 0 '[1, 1, 2, 6, 24]' '5:.*note: .*calls factorial, which is recursive'
falls_back 1 '[400, 800, 0, 0, 800]' '10:.*note: .*one iteration may touch'
falls_back 2 '[1, 3, 6, 10, 15]' '15:.*note: .*run-time sizes'
falls_back 3 '[0, 1, 2, 3, 4]' '24:.*note: .*overlaps'
falls_back 4 '[2, 2, 2, 2, 2]' '24:.*note: .*overlaps'
