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

# The build folder is laid out like an installation, so that find_package works with either.
include(CMakePackageConfigHelpers)
set(package "${PROJECT_BINARY_DIR}/share/cmake/scalyc")
foreach(name scalycConfig.cmake scalycToolchain.cmake)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/package/${name}" "${package}/${name}" COPYONLY)
endforeach()
write_basic_package_version_file("${package}/scalycConfigVersion.cmake" COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY "${package}" DESTINATION share/cmake)
