#include <llvm/Support/ErrorHandling.h>

#include <cstdio>
#include <cstdlib>
#include <new>

#include "host.h"
#include "scalyc/support/files.h"
#include "scalyc/support/text.h"
#include "verbs.h"

namespace scalyc::tool {
namespace {

Exit fail(Exit status, const char* message) {
  std::fflush(stdout);
  if (status == Exit::Bug) {
    std::fprintf(stderr, "scalyc: internal error: %s\nThis is a bug in scalyc, and not in the model.\n", message);
  } else {
    std::fprintf(stderr, "scalyc: error: %s\n", printable(message).c_str());
  }
  return status;
}

Exit obey(llvm::ArrayRef<const char*> words) try {
  std::optional<Command> command = parse_command_line(words);
  if (command && command->threads > 0) scaly_set_threads(command->threads);
  return command ? command->verb(*command) : Exit::Success;
} catch (const driver::Rejected&) {
  return Exit::WrongModel;
} catch (const driver::UsageError& problem) {
  return fail(Exit::WrongCall, problem.what());
} catch (const emit_llvm::TargetError& problem) {
  return fail(Exit::WrongCall, problem.what());
} catch (const FileError& problem) {
  return fail(Exit::WrongCall, problem.what());
} catch (const std::bad_alloc&) {
  return fail(Exit::WrongModel, "MemoryError: the model needs more memory than there is");
} catch (const std::exception& problem) {
  return fail(Exit::Bug, problem.what());
}

struct Job {
  llvm::ArrayRef<const char*> words;
  Exit status = Exit::WrongCall;
};

void* work(void* argument) {
  auto* job = static_cast<Job*>(argument);
  job->status = obey(job->words);
  return nullptr;
}

// LLVM has no exceptions, and would abort.
void exit_for_llvm(void* /*context*/, const char* reason, bool /*wants_crash_report*/) {
  std::_Exit(static_cast<int>(fail(Exit::Bug, reason)));
}

}  // namespace
}  // namespace scalyc::tool

int main(int count, const char** words) {
  using namespace scalyc::tool;
  llvm::install_fatal_error_handler(exit_for_llvm);
  Job job{llvm::ArrayRef(words, count).drop_front()};
  bool is_complete = scaly_run_on_large_stack(work, &job) && scaly_finish_output();
  return static_cast<int>(is_complete ? job.status : Exit::WrongCall);
}
