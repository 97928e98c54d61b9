# The host's own code in a @gpu function sees what the kernels wrote, and they see what it wrote.
. "$HERE/support/programs.sh"
agree <<'END'
fn smooth(source, target):
    parallel for i in 1..len(source) - 1:
        target[i] = (source[i - 1] + source[i] + source[i + 1]) / 3

@gpu
fn diffuse(start, steps):
    var now = copy(start)
    var next = zeros_like(start)
    for t in 0..steps:
        smooth(now, next)
        if t % 3 == 0: next[t] += next[t + 1]
        let old = now
        now = next
        next = old
    return now

@gpu
fn scale_column(column, flags, narrow, by):
    parallel for i in 0..len(column):
        if flags[i]: column[i] = by * column[i] + narrow[i]

let n = arg(0, 700)
let offsets = to_gpu(1.0 * arange(n))

@gpu
fn shift(x):
    parallel for i in 0..len(x):
        x[i] += offsets[i]
    x[:] = 2 * x
    return x[3] + offsets[4]

let heat = sin(1.0 * arange(n))
print(f"{diffuse(heat, 8):.17g}")
let table = ones(n, 3)
scale_column(table[::-1, 1], arange(n) % 2 == 0, astype(arange(n) % 100, i8), f32(0.5))
print(sum(table, axis=0), table[-1])
var kept = to_gpu(heat)
for round in 0..3:
    print(shift(kept), len(kept), kept.shape)
    if round == 1: kept = to_gpu(to_host(kept) - 1)
print(f"{to_host(kept):.17g}", shift(zeros(5)))
let large = ones(arg(1, 2200000), dtype=i64)
@gpu
fn count_up(x):
    parallel for i in 0..len(x) // 1000:
        x[1000 * i + 999] += i
count_up(large)
print(sum(large) == 2200000 + 2199 * 1100, large[-1] == 2200)
END
