// The size report as JSON, which users keep as a baseline for later builds.
#pragma once

#include <map>
#include <string>

#include "print_json.h"
#include "scalyc/driver/size_report.h"

namespace scalyc::tool {

Json to_json(const driver::SizeReport& report);

struct Baseline {
  std::string target;
  std::string cpu;
  int64_t flash = 0;
  std::map<std::string, int64_t> symbols;  // the flash of each function and table
};

// Throws FileError.
Baseline read_baseline(const std::string& path);

}  // namespace scalyc::tool
