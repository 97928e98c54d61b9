include(Embed)

scalyc_library(support)
target_link_libraries(scalyc_support PRIVATE nlohmann_json::nlohmann_json)
scalyc_embed(scalyc_support "${PROJECT_SOURCE_DIR}/runtime" std host cpp python)
