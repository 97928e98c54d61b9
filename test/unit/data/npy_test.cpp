#include <gtest/gtest.h>

#include "scalyc/data/array.h"

namespace scalyc::data {
namespace {

using Shape = std::vector<int64_t>;

std::string file_with(const std::string& header, const std::string& data = "", char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size() % 256);
  length[1] = static_cast<char>(header.size() / 256);
  return std::string("\x93NUMPY") + version + '\0' + length + header + data;
}

std::string header(const std::string& type, const std::string& shape, const std::string& fortran_order = "False") {
  return "{'descr': '" + type + "', 'fortran_order': " + fortran_order + ", 'shape': " + shape + ", }   \n";
}

std::string failure(const std::string& contents) {
  try {
    parse_npy(contents);
  } catch (const FormatError& error) {
    return error.what();
  }
  return "";
}

TEST(Npy, ReadsEveryVersion) {
  for (char version : {'\1', '\2', '\3'}) {
    Array array = parse_npy(file_with(header("<i2", "(1, 3)"), "aAbBcC", version));
    EXPECT_EQ(array.shape, (Shape{1, 3}));
    EXPECT_EQ(array.bytes, "aAbBcC");
  }
  EXPECT_EQ(parse_npy(file_with(R"({"shape":(2L,),"fortran_order":False,"descr":"u1"})", "ab")).bytes, "ab");
}

TEST(Npy, ReadsEveryElementType) {
  const std::vector<std::tuple<std::string, std::string, size_t>> types = {
      {"<f8", "f64", 8}, {"<f4", "f32", 4},    {"<i8", "i64", 8},    {"<i4", "i32", 4},   {"<i2", "i16", 2},
      {"|i1", "i8", 1},  {"<u4", "uint32", 4}, {"<u2", "uint16", 2}, {"|u1", "uint8", 1}, {"|b1", "bool", 1}};
  for (const auto& [code, name, bytes] : types) {
    Array array = parse_npy(file_with(header(code, "()"), std::string(8, '\1')));
    EXPECT_EQ(array.element, name);
    EXPECT_EQ(array.shape, Shape());
    EXPECT_EQ(array.bytes, std::string(bytes, '\1'));
  }
  EXPECT_EQ(parse_npy(file_with(header("|b1", "(2,)"), {'\0', '\7'})).bytes, (std::string{'\0', '\1'}));
}

TEST(Npy, GivesRowMajorLittleEndianBytes) {
  EXPECT_EQ(parse_npy(file_with(header(">f4", "(2,)"), "dcbahgfe")).bytes, "abcdefgh");
  EXPECT_EQ(parse_npy(file_with(header(">i2", "(2, 3)", "True"), "AaDdBbEeCcFf")).bytes, "aAbBcCdDeEfF");
  EXPECT_EQ(parse_npy(file_with(header("|u1", "(2, 3, 2)", "True"), "agciekbhdjfl")).bytes, "abcdefghijkl");
  EXPECT_EQ(parse_npy(file_with(header("<f8", "(4, 0)", "True"))).shape, (Shape{4, 0}));
}

TEST(Npy, RejectsAFileCutAtAnyByte) {
  std::string whole = file_with(header("<i2", "(3,)"), "aAbBcC");
  for (size_t size = 0; size < whole.size(); ++size) EXPECT_NE(failure(whole.substr(0, size)), "") << size;
  EXPECT_EQ(failure(whole.substr(0, 20)), "it ends inside its header");
  EXPECT_EQ(failure(whole.substr(0, whole.size() - 1)),
            "it is cut short: the shape (3) needs 6 bytes of data, but there are 5");
}

TEST(Npy, RejectsOtherFiles) {
  EXPECT_EQ(failure("1,2\n"), "it is not a .npy file; write one with numpy.save");
  EXPECT_EQ(failure("PK\3\4"), "it is an .npz archive; save one array with numpy.save");
  EXPECT_EQ(failure(file_with("{}", "", 4)), "it has the unknown format version 4");
  EXPECT_EQ(failure(file_with("{'descr': [('a', '<f8')]}")),
            "it holds a structured array; save each field as a plain one");
  EXPECT_EQ(failure(file_with(header("<c16", "()"))),
            "its element type '<c16' is not one of the language's; convert the array with astype, such as to float64 "
            "or int64");
}

TEST(Npy, RejectsDamagedHeaders) {
  EXPECT_EQ(failure(file_with("{'descr': '<f8', 'shape': ()}")), "its header has no 'fortran_order'");
  EXPECT_EQ(failure(file_with("{'size': 3}")), "its header has a stray key 'size'");
  EXPECT_EQ(failure(file_with("{'shape': (-1,)}")), R"x(its header is damaged: expected a size at "-1,)}")x");
  EXPECT_EQ(failure(file_with("{'fortran_order': 1}")), R"(its header is damaged: expected True or False at "1}")");
  EXPECT_EQ(failure(file_with("{'descr")), R"(its header is damaged: expected ''' at "")");
  EXPECT_EQ(failure(file_with(header("<f8", "(0, 4294967296, 4294967296)"))),
            "its shape (0, 4294967296, 4294967296) is too large");
  std::string ones;
  for (int axis = 0; axis < 65; ++axis) ones += "1,";
  EXPECT_EQ(failure(file_with(header("<f8", "(" + ones + ")"))), "its array has more than 64 axes");
}

}  // namespace
}  // namespace scalyc::data
