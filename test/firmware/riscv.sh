# RISC-V objects give the host's bits: RV64GC for Linux, and a bare RV32IMAFC microcontroller.
. "$HERE/support/workout.sh"
need "$CLANG" qemu-riscv32 qemu-riscv64

try() {
    local bits=$1 compiler_flags=$2
    "$SCALYC" model.apsi "${float[@]}" "${@:3}" -o model.o
    # shellcheck disable=SC2086
    "$CLANG" --target="riscv$bits-unknown-elf" $compiler_flags "${width_flags[@]}" -O1 -ffreestanding -nostdlib \
        -fuse-ld=lld -I. main.c "$HERE/support/riscv_start.c" model.o -o image
    "qemu-riscv$bits" image > out.txt
    same o/out.txt out.txt
}
use_width 64
try 64 '-march=rv64gc -mabi=lp64d' --target riscv64-linux-gnu
use_width 32
try 32 '-march=rv32imafc -mabi=ilp32f' --cpu sifive-e76
