# An error in a kernel has its line and its call chain, also while the block's other threads wait to fold a sum.
. "$HERE/support/programs.sh"
cat > model.apsi <<'END'
fn square(n) = n * n

@gpu
fn squares(n, large, bad):
    var total = 0
    parallel for i in 0..n:
        total += square(large if i == 777 else i) // (i - bad)
    return total

print(squares(1000, arg(0, 777), arg(1, -1)))
END
build exe/program --emit exe
for where in on_cpu on_gpu 'on_gpu 0,0'; do
    set -- $where
    run=(env SCALY_GPUS="${2:-}" exe/program)
    $1 0 "${run[@]}"
    printed 498501
    $1 1 "${run[@]}" 4000000000
    has 'model\.apsi:1:[0-9]+: error: OverflowError' err.txt
    [ "$(tail -n 2 err.txt)" = $'  in square()\n  in squares()' ] || fail "the call chain is wrong"
    $1 1 "${run[@]}" 777 3
    has 'model\.apsi:7:[0-9]+: error: ZeroDivisionError' err.txt
done
