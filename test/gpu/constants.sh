# A kernel may read a constant or an argument, whichever a branch chose.
. "$HERE/support/programs.sh"
agree <<'END'
@gpu
fn weigh(x, given, uses_given):
    let weights = given if uses_given else [1.0, 2.0, 3.0, 4.0]
    let y = zeros(len(x), 4)
    var total = 0.0
    parallel for i in 0..len(x):
        y[i] = weights * x[i]
        total += y[i, 3]
    return total, sum(y.T @ y)

let x = 1.0 * arange(arg(0, 300))
print(weigh(x[::-2], x[:4], arg(1, true)), weigh(x, x[:4], arg(2, false))[0], weigh(x[:0], x[:4], true))
END
has ' 179400\.0 \(0\.0, 0\.0\)$' cpu.txt
