# NAME_device works on the caller's memory and stream, from C source and from a shared library.
. "$HERE/support/programs.sh"
cp "$HERE/support/exports.apsi" model.apsi
build c/model.c --lanes 1
build so/model.so
gcc -std=c99 -pedantic -Wall -Wextra -Werror -c c/model.c
g++ -x c++ -Wall -Wextra -Werror -fsyntax-only c/model.c
gcc -U__linux__ -Wall -Wextra -Werror -fsyntax-only c/model.c
expect 0 nm --extern-only --defined-only --format=just-symbols model.o
printed "$(printf '%s\n' {doubled,gather,saxpy}{,_device})"
need_gpu
for code in model.o so/model.so; do
    gcc "${CALLER_FLAGS[@]}" -Ic "$HERE/support/device_caller.c" $code -pthread -ldl -o main
    expect 0 env STAND_IN_LOG=log.txt ./main
    has 'model\.apsi:2:[0-9]+: note: .*overlaps' err.txt
    if [ -f log.txt ]; then has '^left 0 bytes, 0 handles, 0 contexts' log.txt && rm log.txt; fi
done
