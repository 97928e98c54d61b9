# Each output holds its own pool, shows none of it, and serves several callers at once with no race.
. "$SHARED/conformance/c-interface/support/check.sh"
cp "$HERE/support/model.apsi" .
cp "$HERE/support/callers.c" main.c
export SCALY_THREADS=3
call_as o
"$SCALYC" model.apsi --lanes 1 -o model.c
gcc -std=c99 -pedantic -Wall -Wextra -Werror -c model.c
g++ -x c++ -Wall -Wextra -Werror -fsyntax-only model.c
for object in model.o o/model.o; do
    expect 0 nm --extern-only --defined-only --format=just-symbols $object
    printed $'gather\nsquares'
done
gcc -DSCALY_NO_THREADS -c model.c -o alone.o
expect 0 nm -u alone.o
lacks pthread out.txt
gcc "${CALLER_FLAGS[@]}" -I. main.c alone.o -o alone && ./alone
"$SCALYC" model.apsi --cpu cortex-m4 -o board.s
lacks 'pthread|scaly_spread' board.s
"$SCALYC" model.apsi --cpu apple-m4 -o mac.s
has _pthread_create mac.s
"$CLANG" "${CALLER_FLAGS[@]}" -I. -fsanitize=thread main.c model.c -o watched
for spin in 0 50; do SCALY_SPIN=$spin ./watched; done
