add_test(NAME lanes COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:scalyc>)
