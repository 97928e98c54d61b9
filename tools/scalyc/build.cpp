#include "scalyc/driver/outputs.h"
#include "verbs.h"

namespace scalyc::tool {

Exit build(const Command& command) {
  driver::Output output = driver::choose_output(command.output, command.is_executable, command.options);
  driver::Compilation compilation(command.options);
  std::vector<driver::OutputFile> files = driver::make_output(compilation, output, command.depfile);
  compilation.accept();
  driver::write_files(files);
  for (const driver::OutputFile& file : files) compilation.log().note("wrote " + file.path.string());
  return Exit::Success;
}

}  // namespace scalyc::tool
