add_test(NAME examples COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:scalyc>)
