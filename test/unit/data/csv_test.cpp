#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "scalyc/data/array.h"

namespace scalyc::data {
namespace {

using Matrix = std::vector<std::vector<double>>;

Matrix read(std::string_view text) {
  Array array = parse_csv(text);
  EXPECT_EQ(array.element, "f64");
  Matrix matrix(array.shape.at(0), std::vector<double>(array.shape.at(1)));
  size_t row_bytes = array.shape[1] * sizeof(double);
  EXPECT_EQ(array.bytes.size(), matrix.size() * row_bytes);
  for (size_t i = 0; i < matrix.size(); ++i) std::memcpy(matrix[i].data(), &array.bytes[i * row_bytes], row_bytes);
  return matrix;
}

std::string failure(std::string_view text) {
  try {
    parse_csv(text);
  } catch (const FormatError& error) {
    return error.what();
  }
  return "";
}

TEST(Csv, ReadsEveryWayOfSavingOneTable) {
  for (std::string_view text : {
           "1.5,-2\n3e2,4.25\n",
           "1.5,-2\r\n3e2,4.25\r\n",
           "1.5,-2\r3e2,4.25\r",
           "+1.5, \u22122\n 3E+02\u00A0,4.25",
           "1.5,\t-2\n300,\t4.25",
           "\uFEFF1.5,-2\n300,4.25\n",
           "1.5;-2\n300;4.25\n",
           "1.5\t-2\n300\t4.25\n",
           "1,5;-2\n3,00E+02;4,25\n",
           "1,500;-2\n300;4,250\n",
           "1,500\t-2\n300\t4,25\n",
           "\"1.5\", \" -2\" \n\"300\",\"4.25\"\n",
           "\n,\n1.5,-2\n\n,,,\n300,4.25\n\n",
           "Run 7; cold\ntime,force\n1.5,-2\n300,4.25\n",
           "\"time,\n1\",\"a \"\"b\"\", 2\"\n1.5,-2\n300,4.25\n",
           "\"open\n1.5,-2\n\"300\",4.25\n",
           "Title,,,\n,1.5,-2,\n,300,4.25,\n",
           "\uFEFFRun 7, cold;\r\n;\r\n\"time\";\"force, \xB5N\"\r\n\"1,5\";-2\r\n300;4,25\r\n;\r\n",
       })
    EXPECT_EQ(read(text), (Matrix{{1.5, -2}, {300, 4.25}})) << text;
}

TEST(Csv, ReadsOneRowOrOneColumn) {
  EXPECT_EQ(read("1,2,3"), (Matrix{{1, 2, 3}}));
  EXPECT_EQ(read("Run, cold\n0.1\n-inf\n"), (Matrix{{0.1}, {-HUGE_VAL}}));
  EXPECT_EQ(read("0,125\t1234,567"), (Matrix{{0.125, 1234.567}}));
}

TEST(Csv, NamesTheCellThatIsNotANumber) {
  EXPECT_EQ(failure("a,b\n\n1,2\n3,n/a\n"), "row 4, column 2 holds 'n/a', which is not a number");
  EXPECT_EQ(failure("t,1\n2,3\n"), "row 1, column 1 holds 't', which is not a number");
  EXPECT_EQ(failure("1,2\nTotal\n"), "row 2, column 1 holds 'Total', which is not a number");
  for (std::string cell : {"4x", "0x10", "--1", "1e", "."})
    EXPECT_EQ(failure("1," + cell), "row 1, column 2 holds '" + cell + "', which is not a number");
}

TEST(Csv, NamesTheCellThatIsEmpty) {
  EXPECT_EQ(failure("1,,3\n"), "row 1, column 2 is empty, but must hold a number");
  EXPECT_EQ(failure("1;2\n3\n"), "row 2, column 2 is empty, but must hold a number");
  EXPECT_EQ(failure("1\n2,3\n"), "row 1, column 2 is empty, but must hold a number");
  EXPECT_EQ(failure("a,b\n1,\n2,\n"), "row 2, column 2 is empty, but must hold a number");
}

TEST(Csv, DoesNotGuessAtThousands) {
  EXPECT_EQ(failure("1\t2,500\n-13,000\t4\n"),
            "row 1, column 2 holds '2,500', whose comma could separate thousands or decimals; "
            "save the file with ';' between cells, or with no commas");
  EXPECT_EQ(failure("1,5;1.200\n"),
            "row 1, column 2 holds '1.200', whose point could separate thousands, as other cells have commas; "
            "save the file with no grouping of digits");
  EXPECT_EQ(failure("\"1,000\",\"2,000\"\n3,4\n"),
            "row 1, column 1 holds '1,000'; save numbers with a decimal point and no grouping of digits");
}

TEST(Csv, RejectsWhatIsNotATable) {
  EXPECT_EQ(failure(""), "it holds no numbers");
  EXPECT_EQ(failure("time,force\n"), "it holds no numbers");
  EXPECT_EQ(failure({"\xFF\xFE,\0", 4}), "it holds NUL bytes, as UTF-16 and binary files do; save it as CSV in UTF-8");
}

}  // namespace
}  // namespace scalyc::data
