#pragma once

#include <optional>
#include <string>

#include "size_json.h"

namespace scalyc::tool {

// The size report for people, as text for a terminal or as Markdown, with what has changed since the baseline.
std::string size_tables(const driver::SizeReport& report, const std::optional<Baseline>& baseline, bool is_markdown);

}  // namespace scalyc::tool
