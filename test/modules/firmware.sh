# Every module, and its derivative, builds for a Cortex-M4 with no heap and no double arithmetic.
"$SCALYC" "$HERE/support/firmware.apsi" --cpu cortex-m4 --float f32 --no-double --werror -o firmware.o
arm-none-eabi-nm --undefined-only firmware.o > needed.txt
if grep -E 'malloc|__aeabi_(d|.*2d)' needed.txt; then exit 1; fi
