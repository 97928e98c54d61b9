set(run Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/run")
add_test(NAME diagnostics COMMAND ${run} $<TARGET_FILE:scalyc>)

set(lib "${PROJECT_SOURCE_DIR}/lib")
file(GLOB sources CONFIGURE_DEPENDS "${lib}/check/*.cpp" "${lib}/data/*.cpp" "${lib}/syntax/*.cpp")
add_test(NAME diagnostics/coverage COMMAND ${run} --coverage ${sources})
