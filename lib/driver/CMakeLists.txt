find_package(zstd CONFIG REQUIRED)

scalyc_library(driver scalyc_check scalyc_interp scalyc_passes scalyc_interface scalyc_emit_c scalyc_emit_llvm
               scalyc_import_c)
target_link_libraries(scalyc_driver PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog zstd::libzstd_shared)
# The cache tells one build of the compiler from another by this.
target_link_options(scalyc_driver INTERFACE LINKER:--build-id)
