#include "host.h"

#include <fmt/printf.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <string>

namespace {

TEST(Print, MarksWholeFloatsAndDropsTheSignOfNan) {
  testing::internal::CaptureStdout();
  for (double value : {2.0, -0.0, 0.25, 1e20, -HUGE_VAL, -std::nan("")}) {
    scaly_print_float("%.12g", true, value);
    scaly_print_text(" ");
  }
  scaly_print_float("%.0f", false, 2.0);
  scaly_print_int("%4lld", -7);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "2.0 -0.0 0.25 1e+20 -inf nan 2  -7");
}

TEST(Print, MarksJustWhatShowsAsAnInteger) {
  for (int digits : {0, 1, 2, 7, 12, 17, 20}) {
    std::string format = fmt::format("%.{}g", digits);
    std::string expected;
    testing::internal::CaptureStdout();
    for (double whole : {0.0, 1.0, 2.0, 9.0, 10.0, 99.0, 1e7, 1e12, 1e17, 1e22}) {
      for (int place = -18; place < 1; ++place) {
        for (double step : {-5.1, -5.0, -4.9, 0.0, 4.9, 5.0, 5.1}) {
          double value = whole + step * std::pow(10.0, place);
          std::string shown = fmt::sprintf(format, value);
          expected += shown + (shown.find_first_of(".e") == std::string::npos ? ".0\n" : "\n");
          scaly_print_float(format.c_str(), true, value);
          scaly_print_text("\n");
        }
      }
    }
    EXPECT_EQ(testing::internal::GetCapturedStdout(), expected) << format;
  }
}

TEST(Report, CutsALongCallChainShort) {
  testing::internal::CaptureStderr();
  scaly_report_error("error\n");
  std::string expected = "error\n";
  for (int i = 0; i < 100; ++i) scaly_report_callers("  in f()\n  in g()\n");
  for (int i = 0; i < 20; ++i) expected += "  in f()\n  in g()\n";
  EXPECT_EQ(testing::internal::GetCapturedStderr(), expected + "  ...\n");
}

template <class T>
std::optional<T> parse(bool (*read)(int64_t, T*), const char* text) {
  scaly_set_arguments(1, &text);
  T value{};
  bool is_valid = read(0, &value);
  scaly_set_arguments(0, nullptr);
  return is_valid ? std::optional(value) : std::nullopt;
}

TEST(Arguments, AreReadStrictly) {
  EXPECT_EQ(parse(scaly_int_argument, "-9223372036854775808"), INT64_MIN);
  for (const char* text : {"", " 1", "1.0", "0x1", "1-", "-", "9223372036854775808"})
    EXPECT_EQ(parse(scaly_int_argument, text), std::nullopt) << text;
  EXPECT_EQ(parse(scaly_float_argument, "-2.5e-3"), -2.5e-3);
  EXPECT_EQ(parse(scaly_float_argument, "-inf"), -HUGE_VAL);
  for (const char* text : {"", "1,5", "1e", "0x1p3", "infinity", "1e999", "."})
    EXPECT_EQ(parse(scaly_float_argument, text), std::nullopt) << text;
  EXPECT_EQ(parse(scaly_bool_argument, "true"), true);
  EXPECT_EQ(parse(scaly_bool_argument, "1"), std::nullopt);
}

TEST(Arguments, KeepTheDefaultWhenAbsent) {
  int64_t value = 7;
  EXPECT_TRUE(scaly_int_argument(0, &value));
  EXPECT_TRUE(scaly_int_argument(-1, &value));
  EXPECT_EQ(value, 7);
}

struct Heap : testing::Test {
  std::array<int64_t, SCALY_HEAP_WORDS> words{};
  int64_t* heap = words.data();

  ~Heap() override { scaly_heap_sweep(heap, 0); }
};

TEST_F(Heap, ReusesAFreedBlockOfASimilarSize) {
  void* first = scaly_allocate(heap, 100'000, 8);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(first) % 64, 0U);
  scaly_free(heap, first);
  EXPECT_NE(scaly_allocate(heap, 10, 8), first);
  EXPECT_EQ(scaly_allocate(heap, 100'001, 8), first);
}

TEST_F(Heap, RefusesImpossibleSizes) {
  EXPECT_EQ(scaly_allocate(heap, int64_t{1} << 61, 8), nullptr);
  EXPECT_EQ(scaly_allocate(heap, -1, 8), nullptr);
  EXPECT_NE(scaly_allocate(heap, 0, 8), nullptr);
}

TEST_F(Heap, SweepsOnlyNewerBlocksThatWereNotKept) {
  void* older = scaly_allocate(heap, 100, 8);
  int64_t mark = scaly_heap_mark(heap);
  auto* kept = static_cast<double*>(scaly_allocate(heap, 100, 8));
  void* dropped = scaly_allocate(heap, 100, 8);
  scaly_heap_keep(heap, mark, kept + 100);
  scaly_heap_sweep(heap, mark);
  EXPECT_EQ(scaly_allocate(heap, 100, 8), dropped);
  void* fresh = scaly_allocate(heap, 100, 8);
  EXPECT_NE(fresh, older);
  EXPECT_NE(fresh, kept);
}

}  // namespace
