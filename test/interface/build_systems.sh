# Ninja and CMake rebuild just when an import changes, and the package follows a toolchain file.
. "$SHARED/conformance/c-interface/support/check.sh"
need cmake ninja make arm-none-eabi-gcc
mkdir -p 'project/odd $# lib'
echo 'let gain = 2.0' > 'project/odd $# lib/gains.apsi'
printf '%s\n' 'import "gains.apsi"' 'let N = 1' 'export fn scaled(x: Float) = N * gain * x' > project/model.apsi
cat > build.ninja <<EOF
rule model
  command = "$SCALYC" \$in -I 'project/odd \$\$# lib' -o \$out -MD -MP -MF\$out.d
  depfile = \$out.d
  deps = gcc
build model.o: model project/model.apsi
EOF
ninja > /dev/null
expect 0 ninja
has 'no work' out.txt
touch 'project/odd $# lib/gains.apsi'
expect 0 ninja
lacks 'no work' out.txt
expect 2 "$SCALYC" project/model.apsi -I project/odd* -o model.o -MF model.h
expect 2 "$SCALYC" project/model.apsi -I project/odd* -o model.o -MF project/model.apsi

mv project/odd* 'project/my lib'
cat > project/CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.20)
project(models LANGUAGES C)
find_package(scalyc CONFIG REQUIRED)
scalyc_add_model(model model.apsi ${FORM} EXPORTS scaled PREFIX my_ DEFINES N=5 INCLUDE_DIRECTORIES "my lib")
add_executable(main main.c)
target_link_libraries(main model)
EOF
cat > project/main.c <<'EOF'
#include "model.h"
int main(void) {
    my_scaled_out_t y;
    return my_scaled_call(&(my_scaled_x_t){{1}}, &y, NULL) ? 255 : (int)y.data[0];
}
EOF
build() {
    cmake -S project -B "$1" -DCMAKE_PREFIX_PATH="$(dirname "$SCALYC")/.." "${@:2}" > /dev/null
    cmake --build "$1" > /dev/null
}
build host -G Ninja
expect 10 host/main
echo 'let gain = 3.0' > 'project/my lib/gains.apsi'
cmake --build host > /dev/null
expect 15 host/main
expect 0 cmake --build host
has 'no work' out.txt

# The linker refuses objects whose float conventions differ.
toolchain=$SHARED/../docs/examples/cmake/cortex-m4.cmake
build hard -DFORM=OBJECT -DCMAKE_TOOLCHAIN_FILE="$toolchain"
sed 's/=hard/=softfp/' "$toolchain" > softfp.cmake
build softfp -DFORM=OBJECT -DCMAKE_TOOLCHAIN_FILE="$PWD/softfp.cmake"
has 'cpu cortex-m4 --fpu fpv4-sp-d16 --float-abi softfp' softfp/model.scalyc/model.h
