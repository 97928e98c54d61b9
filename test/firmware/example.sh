# The example project's CI recipe passes while the model stays as it is, and fails once the model takes more flash.
. "$SHARED/conformance/embedded/support/cortex_m.sh"
need make
cp -r "$SHARED/../docs/examples/firmware/." .
export SCALYC GITHUB_STEP_SUMMARY=summary.md
recipe=$(sed -n 's/^ *- run: //p' size-check.yml)
make --silent baseline
expect 0 bash -ec "$recipe"
has 'unchanged' summary.md

sed -i 's/min(max(wish, -MOST_TORQUE), MOST_TORQUE)/MOST_TORQUE * tanh(wish \/ MOST_TORQUE)/' controller.apsi
expect 2 bash -ec "$recipe"
has 'flash grew by [0-9]+ bytes' err.txt
has '^\| `fn.tanh` \|.*\| new \+[0-9]+ \|' summary.md
make --silent baseline
expect 0 bash -ec "$recipe"
