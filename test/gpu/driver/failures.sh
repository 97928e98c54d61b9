# Whichever call of the driver fails, the export gives a right answer or a status, the next call works, and nothing leaks.
. "$SHARED/conformance/gpu/support/gpu.sh"
cp "$HERE/../support/exports.apsi" model.apsi
cat > main.c <<'END'
#include "check.h"
#include "model.h"
int main(int count, char** words) {
    int64_t n = atoi(words[count - 1]);
    double *x = malloc(8 * n), *y = malloc(8 * n), total;
    int64_t* index = malloc(8 * n);
    for (int i = 0; i < n; i++) x[i] = i, index[i] = n - 1 - i;
    for (int call = 0; call < 2; call++) {
        int status = gather(call ? 300 : n, x, call ? index + n - 300 : index, y, &total);
        CHECK(status != 0 || (call ? total == 300 * 299 / 2 : y[0] == n - 1 && total == n * (n - 1) / 2));
        printf("%d%c", SCALY_STATUS_KIND(status), call ? '\n' : ' ');
    }
}
END
build o/model.o
gcc "${CALLER_FLAGS[@]}" -Io main.c o/model.o -o main
# ends STATUSES MESSAGE SETTING...
ends() {
    rm -f log.txt
    expect 0 env STAND_IN_LOG=log.txt "${@:3}" ./main "${SIZE:-1000}"
    [ "$(cat out.txt)" = "$1" ] || fail "${*:3}: $(cat out.txt)"
    if [ -n "$2" ]; then has "$2" err.txt; else empty err.txt; fi
    has '^left 0 bytes, 0 handles, 0 contexts' log.txt
}
ends '0 0' ''
ends '0 0' 'note: .*there is no GPU$' STAND_IN_GPUS=
ends '0 0' 'note: .*no GPU of sm_75 or later' STAND_IN_GPUS=70
ends '0 0' 'note: .*cannot start' STAND_IN_FAIL='cuInit 1 999'
for list in 1 0, x 0,,0; do ends '0 0' 'note: .*SCALY_GPUS is not a list' SCALY_GPUS=$list; done
for call in cuDevicePrimaryCtxRetain cuCtxPushCurrent_v2 cuStreamCreate cuMemHostAlloc cuModuleLoadData; do
    ends '0 0' 'note: this runs on the CPU' STAND_IN_FAIL="$call 1 999"
done
says="driver says: a stand-in's failure"
for call in cuMemAlloc_v2\ {1,2,4} cuMemcpyHtoDAsync_v2\ {1,2} cuMemcpyDtoHAsync_v2\ {1,2} cuModuleGetFunction\ 2 \
    cuOccupancyMaxPotentialBlockSize\ 1 cuLaunchKernel\ {1,2} cuStreamSynchronize\ {1,2}; do
    ends '23 0' "$says" STAND_IN_FAIL="$call 700"
done
for call in cuDevicePrimaryCtxRetain\ 2 cuModuleLoadData\ 2 cuMemcpyPeerAsync\ {1,2,4}; do
    ends '23 0' "$says" STAND_IN_GPUS=90,90 SCALY_GPUS=0,1 STAND_IN_FAIL="$call 700"
done
ends '22 0' '' STAND_IN_BYTES=20000
# A long copy can do without its pinned buffers.
SIZE=1100000 ends '0 0' '' STAND_IN_FAIL='cuMemHostAlloc 3 2'

cat > model.apsi <<'END'
let x = to_gpu(zeros(arg(0, 1000)))
@gpu("require")
fn clear(x):
    parallel for i in 0..len(x): x[i] = 0
clear(x)
END
expect 1 env STAND_IN_BYTES=7999 "$SCALYC" run model.apsi
has "model\.apsi:1:9: error: MemoryError: the tensors do not fit in the GPU's memory" err.txt
expect 1 env STAND_IN_GPUS=80 "$SCALYC" run model.apsi --gpu-arch sm_90
has 'model\.apsi:3:4: error: GpuError: this needs a GPU' err.txt
