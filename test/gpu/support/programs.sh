. "$SHARED/conformance/gpu/support/gpu.sh"

# agree [OPTION...]: the program on standard input prints the same on a GPU, on two, and on the CPU, where it leaves
# its output in cpu.txt.
agree() {
    cat > model.apsi
    build exe/program --emit exe "$@"
    on_cpu 0 exe/program
    cp out.txt cpu.txt
    lacks 'nan|false' cpu.txt
    for gpus in 0 0,0; do
        on_gpu 0 SCALY_GPUS=$gpus exe/program
        same cpu.txt out.txt
    done
}
