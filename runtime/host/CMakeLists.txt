set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(sources arguments.c clock.c gpu.c heap.c print.c report.c stack.c threads.c)
set_source_files_properties(gpu.c heap.c print.c threads.c PROPERTIES
  COMPILE_OPTIONS "-include;${CMAKE_CURRENT_SOURCE_DIR}/in_process.h")
set(options -O2 -Wall -Wextra -Wshadow -Werror)

add_library(scalyc_host STATIC ${sources})
target_include_directories(scalyc_host PUBLIC .)
target_compile_options(scalyc_host PRIVATE ${options})
scalyc_test(host)

# What the compiler links into executables. Those get libc.so.6 and nothing else, however the compiler is built.
add_library(scalyc_standalone STATIC ${sources} standalone.c)
target_compile_options(scalyc_standalone PRIVATE
  ${options} -g0 -ffunction-sections -fno-sanitize=all -fno-stack-protector -fno-lto)
