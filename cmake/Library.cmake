set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
enable_testing()

add_library(scalyc_common INTERFACE)
target_include_directories(scalyc_common INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(scalyc_common SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# Constant folding must round as the generated code does, so nothing may be contracted.
target_compile_options(scalyc_common INTERFACE
  -Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers -ffp-contract=off)
target_link_libraries(scalyc_common INTERFACE fmt::fmt LLVMSupport)

# scalyc_precompile(NAME HEADER [dependency...]) makes a precompiled header that other targets reuse from NAME.
function(scalyc_precompile name header)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(${name} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
  target_link_libraries(${name} PRIVATE scalyc_common ${ARGN})
  target_precompile_headers(${name} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled.h" ${header})
endfunction()

scalyc_precompile(scalyc_headers "")
if(BUILD_TESTING)
  scalyc_precompile(scalyc_test_headers <gtest/gtest.h> GTest::gtest)
endif()

# scalyc_test(NAME) builds the sources in test/unit/NAME as NAME_test, the test of scalyc_NAME.
function(scalyc_test name)
  file(GLOB tests CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/test/unit/${name}/*.cpp")
  if(BUILD_TESTING AND tests)
    add_executable(${name}_test ${tests})
    target_link_libraries(${name}_test PRIVATE scalyc_${name} scalyc_common GTest::gtest_main)
    target_precompile_headers(${name}_test REUSE_FROM scalyc_test_headers)
    set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")
    add_test(NAME unit/${name} COMMAND ${name}_test)
  endif()
endfunction()

# scalyc_library(NAME [dependency...]) builds the current folder's sources as scalyc_NAME, with its test.
function(scalyc_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(scalyc_${name} STATIC ${sources})
  target_link_libraries(scalyc_${name} PUBLIC scalyc_common ${ARGN})
  target_precompile_headers(scalyc_${name} REUSE_FROM scalyc_headers)
  scalyc_test(${name})
endfunction()
