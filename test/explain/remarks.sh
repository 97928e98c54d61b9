# Each pass says at the model's line what it did, which also shows that it still fires.
cat > model.apsi <<'END'
export fn total[N](x: Tensor[N]) -> Float = sum(x * x)
export fn scaled_product[N](a: Tensor[N, N], x: Tensor[N]) -> (y: Tensor[N]) = (2 * a) @ x
export fn shift[N](x: Tensor[N], y: Tensor[N]):
    y[:] = 2 * x + 1
export fn product[N](a: Tensor[N, N], b: Tensor[N, N], c: Tensor[N, N]):
    for i in 0..N:
        for k in 0..N:
            for j in 0..N:
                c[i, j] += a[i, k] * b[k, j]
export fn halvings[N, M](x: Tensor[N], counts: Tensor[M, i64]):
    for i in 0..N:
        var left = x[i]
        var count = 0
        while left > 1 and count < 100:
            left /= 2
            count += 1
        counts[i] = count
export fn pick[N](x: Tensor[N], at: Int) -> Float = x[at]
END
"$SCALYC" explain model.apsi --cpu x86-64-v4 --json > out.json
"${PYTHON:-python3}" - <<'END'
import json

remarks = {line["line"]: "; ".join(line["remarks"]) for line in json.load(open("out.json"))["lines"]}
for line, text in (
    (1, "fused into the reduction, with no temporary"),
    (2, "not fused: a product reads each element of its factors many times"),
    (4, "not fused if the two sides may overlap: the right one is then stored first"),
    (4, "fused into one loop, with no temporary"),
    (6, "tiled as a product, in panels of 32 columns"),
    (8, "widened to 8 lanes, unless its tensors overlap"),
    (11, "checks hoisted"),
    (11, "widened to 8 lanes"),
    (11, "tiled: "),
    (18, "a check remains: IndexError"),
):
    assert text in remarks[line], (line, text, remarks[line])
assert not any("a check remains" in remarks.get(line, "") for line in range(5, 18)), remarks
END
