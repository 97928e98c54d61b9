set(generate Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}" $<TARGET_FILE:scalyc>)

add_test(NAME generator/language COMMAND ${generate} --count 150)
add_test(NAME generator/derivatives COMMAND ${generate} --derivatives --count 150)
add_test(NAME generator/nests COMMAND ${generate} --nests --count 100)
add_test(NAME generator/can_fail
  COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/can_fail.py" $<TARGET_FILE:scalyc>)
