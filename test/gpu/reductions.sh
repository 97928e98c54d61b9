# Every kind of reduction has the CPU's bits, around the sizes at which the chunks change.
. "$HERE/support/programs.sh"
agree <<'END'
@gpu
fn fold(low, high):
    var sum = 0.5
    var product = 1.0
    var least = inf
    var most = 0
    var count = 7
    let moments = zeros(3)
    parallel for i in low..high:
        let x = 1 / (1.5 + abs(i))
        sum -= x
        product *= 1 + x * x
        least = min(least, x)
        most = max(most, i % 1000)
        if i % 3 == 0: count += 1
        moments[:] += [1, x, x * x]
    return sum, product, least, most, count, moments

@gpu
fn harmonic(n):
    var sum = 0.0
    parallel for i in 0..n:
        sum += 1 / (i + 1)
    return sum

for n in [0, 1, 255, 256, 257, 1000]:
    let sum, product, least, most, count, moments = fold(-3, n - 3)
    print(f"{sum:.17g} {product:.17g} {least:.17g} {moments:.17g}", most, count, moments[0] == n)
print(f"{harmonic(100):.17g} {harmonic(arg(0, 1048577)):.17g}")
END
has '^5\.18737751763962[0-9]* 14\.4401607066[0-9]*$' cpu.txt
