cmake_minimum_required(VERSION 3.25)
project(scalyc VERSION 0.1.0 LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Dependencies)
include(Library)
include(StaticLLVM)

add_subdirectory(runtime/host)

# A folder may depend only on those before it.
foreach(folder support units data syntax ir analysis interp transform derive check interface passes emit_c emit_llvm
               import_c driver)
  add_subdirectory(lib/${folder})
endforeach()
add_subdirectory(tools/scalyc)

if(BUILD_TESTING)
  add_subdirectory(test)
endif()
