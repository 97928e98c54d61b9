#include "scalyc/driver/cache.h"

#include "verbs.h"

namespace scalyc::tool {

Exit clear_cache(const Command& /*command*/) {
  if (auto folder = driver::cache_folder()) driver::Cache(*folder).clear();
  return Exit::Success;
}

}  // namespace scalyc::tool
