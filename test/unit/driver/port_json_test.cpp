#include "scalyc/driver/port_json.h"

#include <gtest/gtest.h>

#include "scalyc/driver/options.h"

namespace scalyc::driver {
namespace {

using enum ir::Scalar;

ir::Port tensor(ir::Scalar element, const std::vector<int64_t>& shape) {
  int64_t size = 1;
  for (int64_t length : shape) size *= length;
  return {.name = "x", .element = element, .size = size, .leaves = {{.shape = shape}}};
}

ir::Port record() {
  return {.name = "x", .size = 3, .leaves = {{.path = {"mass"}}, {.path = {"arm", "tip"}, .shape = {2}, .offset = 1}}};
}

ir::Port sparse() {
  ir::Port port = tensor(F64, {2});
  port.pattern = std::make_shared<ir::Pattern>(ir::Pattern{2, 3, ir::Layout::Csc, {1, 0}, {0, 2}});
  return port;
}

// What is printed for what was read, or the error.
std::string echo(const ir::Port& port, std::string_view json) try {
  std::string printed = print_ports(port, read_ports(port, json));
  return printed.substr(0, printed.size() - 1);
} catch (const UsageError& problem) {
  return problem.what();
}

TEST(PortJson, KeepsEveryDigit) {
  EXPECT_EQ(echo(tensor(F64, {6}), R"({"x": [0.30000000000000004, 2, -0, "inf", "-inf", "nan"]})"),
            R"({"x":[0.30000000000000004,2.0,-0.0,"inf","-inf","nan"]})");
  EXPECT_EQ(echo(tensor(F32, {}), R"({"x": 0.1})"), R"({"x":0.10000000149011612})");
  EXPECT_EQ(echo(tensor(I64, {2}), R"({"x": [9007199254740993, -9223372036854775808]})"),
            R"({"x":[9007199254740993,-9223372036854775808]})");
  EXPECT_EQ(echo(tensor(Bool, {2}), R"({"x": [true, false]})"), R"({"x":[true,false]})");
}

TEST(PortJson, LaysOutColumnMajorMatrices) {
  ir::Port port = tensor(U8, {2, 3});
  port.column_major = true;
  std::vector<PortData> data = read_ports(port, R"({"x": [[1, 2, 3], [4, 5, 6]]})");
  EXPECT_EQ(data[0][0], 0x060305020401U);
  EXPECT_EQ(print_ports(port, data), "{\"x\":[[1,2,3],[4,5,6]]}\n");
}

TEST(PortJson, NestsRecordsAndSparseMatrices) {
  EXPECT_EQ(echo(record(), R"({"x": {"arm": {"tip": [2, 3]}, "mass": 1}})"),
            R"({"x":{"mass":1.0,"arm":{"tip":[2.0,3.0]}}})");
  EXPECT_EQ(echo(sparse(), R"({"x": {"values": [5, 6]}})"),
            R"({"x":{"shape":[2,3],"rows":[1,0],"cols":[0,2],"values":[5.0,6.0]}})");
}

TEST(PortJson, NamesWhatIsWrong) {
  EXPECT_EQ(echo(record(), "[]"), "the input must be an object, not a list of 0");
  EXPECT_EQ(echo(record(), R"({"x": {"mass": 1, "arm": {}}})"), "input x.arm.tip is missing");
  EXPECT_EQ(echo(record(), R"({"x": {"mas": 1}})"), "there is no input x.mas; did you mean 'mass'?");
  EXPECT_EQ(echo(tensor(F64, {2, 2}), R"({"x": [[1, 2], [3]]})"), "input x[1] must be a list of 2, not a list of 1");
  EXPECT_EQ(echo(tensor(I64, {}), R"({"x": 1.5})"), "input x must be an integer that fits i64, not 1.5");
  EXPECT_EQ(echo(tensor(U8, {1}), R"({"x": [256]})"), "input x[0] must be an integer that fits uint8, not 256");
  EXPECT_EQ(echo(sparse(), R"({"x": {"rows": [0, 1], "values": [5, 6]}})"),
            "input x.rows must be [1,0], not a list of 2");
  EXPECT_EQ(echo(record(), std::string(2000, '[')), "the input nests too deeply");
  EXPECT_TRUE(echo(record(), "{").starts_with("the input is not JSON: parse error at line 1"));
}

}  // namespace
}  // namespace scalyc::driver
