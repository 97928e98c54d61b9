#include "host.h"
#include "scalyc/driver/cache.h"
#include "verbs.h"

namespace scalyc::tool {
namespace {

std::string compile_or_recall(const driver::Options& options) {
  std::optional<driver::Cache> cache;
  if (auto folder = driver::cache_folder(); folder && !driver::is_switched_on("NO_CACHE")) cache.emplace(*folder);
  std::string key = driver::cache_key(options);
  if (auto cached = cache ? cache->find(key) : std::nullopt) {
    driver::Log(options.messages).note("the cache has this program");
    std::fputs(cached->messages.c_str(), stderr);
    return std::move(cached->object);
  }

  driver::Compilation compilation(options);
  compilation.check(check::Goal::Program);
  driver::CachedProgram program{.object = compilation.compile_to_run()};
  program.messages = compilation.accept();
  if (cache) cache->store(key, compilation.inputs(), program);
  return std::move(program.object);
}

}  // namespace

Exit run(const Command& command) {
  scaly_set_arguments(static_cast<int>(command.program_arguments.size()), command.program_arguments.data());
  if (command.engine == driver::Engine::Native)
    return exit_for(driver::run_program(emit_llvm::LoadedObject(compile_or_recall(command.options)), 0));

  driver::Compilation compilation(command.options);
  compilation.check(check::Goal::Program);
  compilation.require_interpretable();
  compilation.accept();
  return exit_for(driver::interpret_program(compilation, 0));
}

}  // namespace scalyc::tool
