scalyc_library(emit_llvm scalyc_ir)
target_link_libraries(scalyc_emit_llvm PUBLIC scalyc_host PRIVATE scalyc_llvm ${CMAKE_DL_LIBS})

list(TRANSFORM SCALYC_OMITTED_TARGETS REPLACE "(.+)" "OMIT(\\1)" OUTPUT_VARIABLE omitted)
list(JOIN omitted "\n" omitted)
file(CONFIGURE OUTPUT omitted_targets.def CONTENT "${omitted}\n")
target_include_directories(scalyc_emit_llvm PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

set(archive "${PROJECT_BINARY_DIR}/runtime/host/libscalyc_standalone.a")
add_dependencies(scalyc_emit_llvm scalyc_standalone)
set_source_files_properties(standalone_runtime.cpp PROPERTIES
  COMPILE_DEFINITIONS "STANDALONE_ARCHIVE=\"${archive}\"" OBJECT_DEPENDS "${archive}")
