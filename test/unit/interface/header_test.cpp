#include <fmt/format.h>
#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <cmath>
#include <fstream>

#include "scalyc/interface/c_header.h"

namespace scalyc::interface {
namespace {

using ir::Layout;
using ir::Scalar;

ir::Port dense(std::string name, int64_t size = 1, Scalar element = Scalar::F64) {
  return {.name = std::move(name), .element = element, .size = size, .leaves = {{.shape = {size}}}};
}

// Of the matrix [[0, a, 0, b], [0, 0, 0, 0], [c, d, 0, 0]].
ir::Port sparse(std::string name, Layout layout) {
  ir::Port port = dense(std::move(name), 4);
  port.pattern =
      std::make_shared<ir::Pattern>(layout == Layout::Csc ? ir::Pattern{3, 4, layout, {2, 0, 2, 0}, {0, 1, 1, 3}}
                                                          : ir::Pattern{3, 4, layout, {0, 0, 2, 2}, {1, 3, 0, 1}});
  return port;
}

ir::Port cart() { return {.name = "cart", .size = 3, .leaves = {{{"at", "xy"}, {2}, "m", 0}, {{"t"}, {}, "s", 2}}}; }

std::string refusal(const ir::Module& module, std::string_view prefix = "") {
  try {
    describe(module, {std::string(prefix)});
    return "";
  } catch (const ModelError& problem) {
    EXPECT_EQ(problem.diagnostic.kind, ErrorKind::Export);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "--prefix", problem.diagnostic.hints.at(0));
    return problem.what();
  }
}

TEST(Names, BuffersAndFieldsGiveWay) {
  ir::Module module;
  module.exports = {{.name = "f",
                     .inputs = {dense("x"), dense("x_in"), dense("workspace"), cart()},
                     .outputs = {dense("f"), dense("x")}}};
  Entry entry = describe(module, {"my_"}).entries.at(0);
  EXPECT_EQ(entry.name, "my_f");
  EXPECT_EQ(entry.inputs[0].type(), "my_f_x_in_t");
  EXPECT_EQ(entry.inputs[1].name, "x_in_");
  EXPECT_EQ(entry.inputs[2].name, "workspace_");
  EXPECT_EQ(entry.inputs[3].offset_macros, (std::vector<std::string>{"my_f_cart_at_xy", "my_f_cart_t_"}));
  EXPECT_EQ(entry.outputs[0].type(), "my_f_f__t");
  EXPECT_EQ(entry.outputs[1].name, "x_out");
}

TEST(Names, ReservedOnesNeedAPrefix) {
  ir::Module module;
  module.exports = {{.name = "switch"}};
  EXPECT_EQ(refusal(module), "'switch' is a keyword or a library name in C or C++");
  EXPECT_EQ(refusal(module, "my_"), "");
  EXPECT_EQ(refusal(module, "scaly_"), "'scaly_switch' begins like the names that generated code keeps for itself");
  module.exports.clear();
  module.constants = {{.name = "data"}};
  EXPECT_EQ(refusal(module), "a C macro named 'data' would hide that field of every buffer");
}

TEST(Names, TwoExportsMayNotDeclareTheSame) {
  ir::Module module;
  module.exports = {{.name = "f"}, {.name = "f_call"}};
  EXPECT_EQ(refusal(module), "the C header would declare 'f_call' twice");
  module.exports = {{.name = "a", .inputs = {dense("b_c")}}, {.name = "a_b", .inputs = {dense("c")}}};
  EXPECT_EQ(refusal(module), "the C header would declare 'a_b_c_t' twice");
}

class Header : public testing::Test {
 protected:
  Header() {
    FileId file = sources.add("odd*/100%s \"a\".apsi", "\n    x[i]");
    module.failures.add({ErrorKind::Index, {file, 5, 9}, R"(*/ too "far"??/)"});
    ir::Port matrix = {.name = "A", .size = 6, .leaves = {{.shape = {2, 3}, .unit = "kg"}}, .column_major = true};
    module.exports = {{.name = "jac",
                       .inputs = {cart(), matrix},
                       .outputs = {sparse("c", Layout::Csc), sparse("r", Layout::Csr), sparse("o", Layout::Coo)}},
                      {.name = "odd",
                       .inputs = {dense("class", 1, Scalar::Bool), dense("I", 0), dense("θ", 1, Scalar::I64)},
                       .outputs = {dense("errno")}},
                      {.name = "none", .outputs = {dense("y", 1, Scalar::F32)}}};
    module.constants = {{.name = "LOW", .bits = static_cast<ir::Bits>(-3)},
                        {.name = "TOP", .type = Scalar::F64, .bits = ir::float_bits(Scalar::F64, -INFINITY)}};
  }

  std::string header(std::string_view prefix) const {
    std::vector<CompiledExport> compiled = {
        {20, estimate_frame(100), {ir::FailureId(0)}}, {20, {48, true, {"memcpy"}}}, {}};
    return c_header(describe(module, {std::string(prefix)}), compiled, module, sources,
                    {.model = "odd*/a.apsi", .options = "-D s=\\"});
  }

  ir::Module module;
  Sources sources;
};

TEST_F(Header, DocumentsBuffersAndFrames) {
  for (const char* line : {"int odd(const void** arg, void** res, int* iw, void* w, int mem);\n",
                           "/* arg[1] is A: shape [2, 3], in kg, each matrix column by column. */\n",
                           "#define jac_cart_t_ 2 /* scalar, in s */\n",
                           "#define jac_FRAME_BYTES 4196 /* an estimate of the stack that a call uses */\n",
                           "#define odd_FRAME_BYTES 48 /* the most stack that a call uses, not counting memcpy */\n"})
    EXPECT_PRED_FORMAT2(testing::IsSubstring, line, header(""));
}

constexpr std::string_view caller = R"(
#include <assert.h>
#include <complex.h>
#include <errno.h>
#include <string.h>
#include "one.h"
#include "two.h"
#include "one.h"
#define HOLDS(table, ...) { const int wanted[] = {__VA_ARGS__}; \
  assert(sizeof table == sizeof wanted && memcmp(table, wanted, sizeof wanted) == 0); }
int odd(const void** arg, void** res, int* iw, void* w, int mem) {
  *(double*)res[0] = (double)*(const int64_t*)arg[2];
  return iw || w || mem || arg[1] || !*(const bool*)arg[0];
}
int main(void) {
  odd_class_t on = {{true}};
  odd_θ_t angle = {{7}};
  odd_errno_t result;
  assert(odd_call(&on, NULL, &angle, &result, NULL) == SCALY_SUCCESS && (int)result.data[0] == 7);
  assert(jac_SZ_ARG == 2 && jac_SZ_RES == 3 && jac_SZ_W == 3 && odd_SZ_W == 20 && two_none_SZ_W == 0);
  assert(jac_A_COLUMN_MAJOR && jac_c_NROW == 3 && jac_c_NCOL == 4 && jac_c_NNZ == 4 && jac_c_NDIM == 2);
  HOLDS(jac_c_shape, 3, 4) HOLDS(jac_c_csc_col_ptr, 0, 1, 3, 3, 4) HOLDS(jac_c_csc_row_ind, 2, 0, 2, 0)
  HOLDS(jac_r_csr_row_ptr, 0, 2, 2, 4) HOLDS(jac_r_csr_col_ind, 1, 3, 0, 1)
  HOLDS(jac_o_rows, 0, 0, 2, 2) HOLDS(jac_o_cols, 1, 3, 0, 1)
  assert(1 - LOW == 4 && TOP < -1e308 && SCALY_STATUS_KIND(0x110) == SCALY_ERR_INDEX);
  assert(strcmp(jac_error_message(0x110), "100%s \"a\".apsi:2:5: IndexError: */ too \"far\"?\?/") == 0);
  assert(strcmp(odd_error_message(SCALY_ERR_NULL_INPUT), "an input is null") == 0);
  return 0;
}
)";

TEST_F(Header, ServesCallersInEachLanguageBesideAnotherHeader) {
  llvm::SmallString<128> folder;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("scalyc-test", folder));
  auto write = [&](std::string_view name, std::string_view text) {
    std::ofstream(fmt::format("{}/{}", folder.c_str(), name)) << text;
  };
  write("one.h", header(""));
  write("two.h", header("two_"));
  write("main.c", caller);
  for (const char* compiler : {"gcc -std=c99 -pedantic", "clang-22 -std=c11 -pedantic", "g++ -x c++"}) {
    std::string command =
        fmt::format("cd '{}' && {} -O1 -Wall -Wextra -Wshadow -Wconversion -Werror main.c -o main && ./main",
                    folder.c_str(), compiler);
    EXPECT_EQ(llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", command}), 0) << compiler;
  }
  EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
}

}  // namespace
}  // namespace scalyc::interface
