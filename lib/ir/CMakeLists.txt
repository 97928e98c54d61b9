scalyc_library(ir scalyc_support)
target_include_directories(scalyc_ir PRIVATE "${PROJECT_SOURCE_DIR}/runtime/host")
