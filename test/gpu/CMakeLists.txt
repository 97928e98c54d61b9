add_library(stand_in_cuda SHARED support/libcuda.c)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_compile_definitions(stand_in_cuda PRIVATE "SUPPORT=\"${CMAKE_CURRENT_SOURCE_DIR}/support\"")
target_compile_options(stand_in_cuda PRIVATE -Wall -Wextra -Werror -fno-sanitize=all)

# tools/check_gpu runs the first two on a real GPU.
add_cases(../conformance/gpu)
add_cases(.)
add_cases(driver)
set_property(TEST conformance/gpu gpu gpu/driver PROPERTY ENVIRONMENT_MODIFICATION
  "LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}"
  "PATH=path_list_prepend:${CMAKE_CURRENT_SOURCE_DIR}/support/bin")
