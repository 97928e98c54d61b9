# A body may use records, evolve, local tensors, calls, maths, derivatives and a `parallel for` of its own.
. "$HERE/support/programs.sh"
agree <<'END'
struct Cart:
    place: Float
    speed: Float

let GAINS = [1.0, 0.5, 0.25, 2.0]

fn advance(cart: Cart, push):
    var x = cart.place
    var v = cart.speed
    evolve x, v over t in 0..0.1 step 0.05:
        x' = v
        v' = push - sin(x)
    return Cart(x, v)

fn cost(pushes):
    var cart = Cart(0.1, 0.0)
    var total = 0.0
    for t in 0..len(pushes):
        cart = advance(cart, GAINS[t % 4] * pushes[t])
        total += cart.place ** 2 + tanh(cart.speed)
    return total

@gpu
fn roll_out[N](pushes: Tensor[N, 20], costs, slopes):
    parallel for i in 0..N:
        let value, slope = value_and_grad(cost)(pushes[i])
        var size = 0.0
        parallel for t in 0..20:
            size += abs(slope[t])
        costs[i] = value + size
        slopes[i] = slope

# A gradient that nothing else reads goes straight to its row.
@gpu
fn only_slopes[N](pushes: Tensor[N, 20], slopes: Tensor[N, 20]):
    parallel for i in 0..N:
        slopes[i] = grad(phase_of)(pushes[i])

fn phase_of(p):
    var phase = 0.0
    for t in 0..20:
        phase += sin(phase) + p[t]
    return phase

let n = arg(0, 301)
let pushes = reshape(sin(1e5 * arange(20 * n)), n, 20)
let costs = zeros(n)
let slopes = zeros(n, 20)
roll_out(pushes, costs, slopes)
print(all(slopes[n - 1] == grad(cost)(pushes[n - 1])), f"{costs:.17g} {slopes:.17g}")
only_slopes(pushes, slopes)
print(f"{slopes:.17g}")
# These rows start at an odd place.
only_slopes(reshape(flatten(pushes)[1:-19], n - 1, 20), slopes[1:])
print(f"{slopes:.17g}")
END
