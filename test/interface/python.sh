# The Python module passes every kind of value, and raises the fitting exception.
. "$SHARED/conformance/c-interface/support/check.sh"
need_python scipy
"$SCALYC" "$HERE/support/bound.apsi" --lang python -o out/
PYTHONPATH=out "$PYTHON" "$HERE/support/use_bound.py"
expect 2 "$SCALYC" "$HERE/support/bound.apsi" --lang python -o bound.c
