find_library(MPFR_LIBRARY mpfr REQUIRED)

add_executable(maths_accuracy accuracy.cpp)
target_link_libraries(maths_accuracy PRIVATE scalyc_common ${MPFR_LIBRARY} ${CMAKE_DL_LIBS})
set_target_properties(maths_accuracy PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test")

add_test(NAME maths
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" $<TARGET_FILE:scalyc> $<TARGET_FILE:maths_accuracy> 8000)
