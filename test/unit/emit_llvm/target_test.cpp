// Targets, the instructions and frames that they get, and linking.
#include <dlfcn.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include "compiled.h"
#include "scalyc/emit_llvm/link.h"

namespace scalyc::emit_llvm {
namespace {

bool assembly_has(std::string_view text, std::string_view cpu, std::string_view part) {
  return compile_text(text, cpu, Format::Assembly).bytes.find(part) != std::string::npos;
}

std::string multiply_add(std::string_view type, std::string_view flags = "") {
  return fmt::format(R"(fn @f -> () entry {{ (%data: *{0})
    %x: {1} = load %data, 0
    %square: {1} = multiply {2} %x, %x
    %sum: {1} = add {2} %square, %x
    store %data, 0, %sum
  }})",
                     type.substr(0, 3), type, flags);
}

TEST(Target, FollowsFromTheCpu) {
  EXPECT_EQ(select_target("cortex-m4").triple, "thumbv7em-unknown-none-eabihf");
  EXPECT_EQ(select_target("cortex-m0plus").triple, "thumbv6m-unknown-none-eabi");
  EXPECT_TRUE(select_target("cortex-m55").is_bare_metal);
  EXPECT_EQ(select_target("cortex-m55").vector_bytes, 0U);
  EXPECT_EQ(select_target("apple-m4").vector_bytes, 16U);
  EXPECT_EQ(select_target("x86-64-v3").vector_bytes, 32U);
  EXPECT_EQ(select_target("x86-64-v4").vector_bytes, 64U);
  EXPECT_TRUE(select_target("native").runs_here);
  EXPECT_FALSE(select_target("generic", "riscv64-linux-gnu").runs_here);
}

TEST(Target, MustBeKnown) {
  EXPECT_THROW(select_target("cortex-m44"), TargetError);
  EXPECT_THROW(select_target("generic", "mips-linux-gnu"), TargetError);
  EXPECT_THROW(select_target("cortex-m4", "x86_64-linux-gnu"), TargetError);
}

TEST(Instructions, FuseOnlyWhereAllowed) {
  EXPECT_FALSE(assembly_has(multiply_add("f64"), "x86-64-v3", "vfmadd"));
  EXPECT_TRUE(assembly_has(multiply_add("f64", "contract"), "x86-64-v3", "vfmadd"));
  EXPECT_FALSE(assembly_has(multiply_add("f64"), "apple-m4", "fmadd"));
  EXPECT_FALSE(assembly_has(multiply_add("f32"), "cortex-m7", "vfma"));
}

TEST(Instructions, UseTheTargetsUnits) {
  EXPECT_TRUE(assembly_has(multiply_add("f64x8"), "skylake-avx512", "zmm"));
  EXPECT_TRUE(assembly_has(multiply_add("f64"), "cortex-m7", ".f64\td"));
  EXPECT_TRUE(assembly_has(multiply_add("f32x4"), "cortex-m55", "vmul.f32\ts"));
  EXPECT_TRUE(assembly_has(multiply_add("f64"), "sifive-u74", "fmul.d"));
}

TEST(Instructions, TestTheOverflowFlag) {
  std::string text = R"(fn @f -> (i64) entry { (%a: i64, %b: i64)
    %overflows: bool = add_overflows %b, %a
    if %overflows {
      exit 0
    } {
    }
    %sum: i64 = add %a, %b
    yield %sum
  })";
  std::string llvm_ir = compile_text(text, "x86-64", Format::LlvmIr).bytes;
  EXPECT_NE(llvm_ir.find("sadd.with.overflow"), std::string::npos);
  EXPECT_EQ(llvm_ir.find("= add"), std::string::npos);
}

TEST(Instructions, SpillNothingAroundAColdCall) {
  for (auto [cpu, type] : {std::pair("x86-64-v4", "f64x8"), {"x86-64-v3", "f64x4"}, {"x86-64", "f64"}}) {
    std::string text = fmt::format(R"(fn @rare -> ({0}) cold {{ (%x: {0})
      %y: {0} = sqrt %x
      yield %y
    }}
    fn @f -> () entry {{ (%data: *f64)
      %x: {0} = load %data, 0
      %y: {0} = call @rare %x
      %sum: {0} = add %x, %y
      store %data, 0, %sum
    }})",
                                   type);
    EXPECT_FALSE(assembly_has(text, cpu, "Spill")) << cpu;
  }
}

TEST(Frames, AddUpAlongTheDeepestPath) {
  Code code = compile_text(R"(fn @use -> () external { (%array: *f32)
  }
  fn @small -> () {
    %array: *f32 = alloc 10
    call @use %array
  }
  fn @large -> () recursive {
    %array: *f32 = alloc 100
    call @use %array
    call @large
  }
  fn @both -> () entry {
    call @small
    call @large
  }
  fn @doubles -> (f64) entry { (%x: f64)
    %square: f64 = multiply %x, %x
    yield %square
  }
  fn @leaf -> () entry {
  })",
                           "cortex-m4");
  EXPECT_EQ(code.frames.size(), 3U);
  EXPECT_EQ(code.frames["leaf"].bytes, 0);
  EXPECT_EQ(code.frames["both"].bytes, 8 + 8 + 400);
  EXPECT_EQ(code.frames["both"].left_out, (std::vector<std::string>{"recursion", "use"}));
  EXPECT_EQ(code.frames["doubles"].left_out, std::vector<std::string>{"__aeabi_dmul"});
}

TEST(Frames, CountTheReturnAddress) {
  EXPECT_EQ(compile_text("fn @leaf -> () entry {\n}", "x86-64").frames["leaf"].bytes, 8);
}

struct Link : testing::Test {
  llvm::SmallString<128> path;
  llvm::FileRemover remover;

  const char* save(std::string_view bytes) {
    int file = -1;
    EXPECT_FALSE(llvm::sys::fs::createTemporaryFile("linked", "", file, path));
    remover.setFile(path);
    llvm::raw_fd_ostream(file, /*shouldClose=*/true) << bytes;
    EXPECT_FALSE(llvm::sys::fs::setPermissions(path, llvm::sys::fs::owner_all));
    return path.c_str();
  }
};

TEST_F(Link, MakesASharedLibraryThatLoads) {
  void* library =
      dlopen(save(link_shared_library(compile_text(multiply_add("f64")).bytes, select_target("native"))), RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  double x = 3;
  reinterpret_cast<void (*)(double*)>(dlsym(library, "f"))(&x);
  EXPECT_EQ(x, 12);
  dlclose(library);
  EXPECT_THROW(link_shared_library("", select_target("cortex-m4")), TargetError);
}

TEST_F(Link, MakesAnExecutableThatReadsItsArguments) {
  Code code = compile_text(R"(fn @scaly_bool_argument -> (bool) external { (%index: i64, %value: *bool)
  }
  fn @scaly_program -> (i32) entry {
    %value: *bool = alloc 1
    %is_valid: bool = call @scaly_bool_argument 0, %value
    %status: i32 = select %is_valid, 0:i32, 19:i32
    yield %status
  })");
  const char* program = save(link_executable(code.bytes, select_target("native")));
  EXPECT_EQ(llvm::sys::ExecuteAndWait(program, {program, "true"}), 0);
  EXPECT_EQ(llvm::sys::ExecuteAndWait(program, {program, "maybe"}), 1);
}

TEST(Archive, ListsItsSymbols) {
  std::string archive = make_archive(compile_text("fn @lonely -> () entry {\n}").bytes, "model.o");
  EXPECT_TRUE(archive.starts_with("!<arch>\n/ "));
  EXPECT_LT(archive.find("lonely"), archive.find("model.o/"));
}

}  // namespace
}  // namespace scalyc::emit_llvm
