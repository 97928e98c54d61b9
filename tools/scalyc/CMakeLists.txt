file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(scalyc ${sources})
target_link_libraries(scalyc PRIVATE scalyc_driver CLI11::CLI11 nlohmann_json::nlohmann_json)
target_precompile_headers(scalyc REUSE_FROM scalyc_headers)
target_compile_definitions(scalyc PRIVATE "SCALYC_VERSION=\"${PROJECT_VERSION}\"")
add_custom_command(TARGET scalyc POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E create_symlink scalyc "$<TARGET_FILE_DIR:scalyc>/apsic")

include(GNUInstallDirs)
install(TARGETS scalyc)
install(FILES "$<TARGET_FILE_DIR:scalyc>/apsic" TYPE BIN)
