#include "scalyc/driver/output_files.h"

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>

#include "scalyc/support/files.h"

namespace scalyc::driver {
namespace {

namespace fs = std::filesystem;

// A file's new bytes under a temporary name beside it, which goes away unless they are committed.
class StagedFile {
 public:
  explicit StagedFile(const OutputFile& file) : file_(file) {}
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() {
    if (!temporary_.empty()) std::ignore = llvm::sys::fs::remove(temporary_);
  }

  void write() {
    std::error_code problem;
    // A symbolic link stays, and the file that it leads to is replaced.
    destination_ = fs::weakly_canonical(fs::absolute(file_.path), problem);
    require_no(problem);
    if (fs::exists(destination_, problem) && !fs::is_regular_file(destination_, problem)) fail("it is no plain file");
    fs::create_directories(destination_.parent_path(), problem);
    require_no(problem);

    int descriptor = -1;
    llvm::SmallString<32> name;
    llvm::sys::fs::createUniquePath(".scalyc-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
    std::string path = destination_.parent_path() / name.c_str();
    require_no(llvm::sys::fs::openFileForWrite(path, descriptor, llvm::sys::fs::CD_CreateNew, llvm::sys::fs::OF_None,
                                               static_cast<unsigned>(file_.mode)));
    temporary_ = path;
    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    stream << file_.bytes;
    stream.close();
    problem = stream.error();
    stream.clear_error();
    require_no(problem);
  }

  void commit() {
    require_no(llvm::sys::fs::rename(temporary_, destination_.string()));
    temporary_.clear();
  }

 private:
  [[noreturn]] void fail(std::string_view reason) const {
    throw FileError(fmt::format("cannot write '{}': {}", file_.path.string(), reason));
  }

  void require_no(std::error_code problem) const {
    if (problem) fail(problem.message());
  }

  const OutputFile& file_;
  fs::path destination_;
  std::string temporary_;
};

}  // namespace

void write_files(llvm::ArrayRef<OutputFile> files) {
  std::deque<StagedFile> staged;
  for (const OutputFile& file : files) staged.emplace_back(file).write();
  for (StagedFile& file : staged) file.commit();
}

}  // namespace scalyc::driver
