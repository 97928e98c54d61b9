# The benchmark's kernels pass ptxas, read rows with wide loads, and write gradients with wide stores.
. "$SHARED/conformance/c-interface/support/check.sh"
echo 'print(1)' > plain.apsi
expect 1 "$SCALYC" plain.apsi -o kernels.ptx
has 'plain\.apsi runs no loop on a GPU' err.txt
"$SCALYC" "$SHARED/../bench/gpu/models.apsi" -o kernels.ptx
has '^//   parameters: i64 low, i64 high, \*f64 controls, \*f64 costs, \*i32 status$' kernels.ptx
sed -n '/\.entry gradients_kernel_4_aligned/,/^}/p' kernels.ptx > gradients.txt
has 'ld\.global\.nc\.v2' gradients.txt
has 'st\.global\.v2' gradients.txt
need ptxas
ptxas -arch=sm_90 kernels.ptx -o kernels.cubin
