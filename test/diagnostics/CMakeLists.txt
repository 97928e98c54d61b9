set(run Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/run")
add_test(NAME diagnostics COMMAND ${run} $<TARGET_FILE:scalyc>)
