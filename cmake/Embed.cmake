# scalyc_embed(TARGET ROOT folder...) gives TARGET a definition of embedded_file() that holds
# every file in those folders of ROOT. The build runs this file as a script to write it.
function(scalyc_embed target root)
  list(TRANSFORM ARGN REPLACE "(.+)" "${root}/\\1/*" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${root}" ${patterns})
  list(TRANSFORM names PREPEND "${root}/" OUTPUT_VARIABLE paths)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${root}" "-DNAMES=${names}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${paths} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Embedding the runtime"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(lookups "")
  foreach(name IN LISTS NAMES)
    file(SIZE "${ROOT}/${name}" size)
    file(READ "${ROOT}/${name}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND lookups "  if (name == \"${name}\") return std::string_view(\"${bytes}\", ${size});\n")
  endforeach()
  file(WRITE "${OUTPUT}" "#include \"scalyc/support/files.h\"

std::optional<std::string_view> scalyc::embedded_file([[maybe_unused]] std::string_view name) {
${lookups}  return std::nullopt;
}
")
endif()
