#pragma once

#include <nlohmann/json.hpp>

#include "verbs.h"

namespace scalyc::tool {

using Json = nlohmann::ordered_json;

inline void print_json(const Json& value) {
  print(value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n");
}

}  // namespace scalyc::tool
