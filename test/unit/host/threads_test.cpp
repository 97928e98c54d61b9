#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "host.h"

namespace {

template <class Task>
int32_t spread(int64_t count, Task task) {
  return scaly_spread(count, [](int64_t index, void* context) { return (*static_cast<Task*>(context))(index); }, &task);
}

bool runs_each_task_once(int64_t count) {
  std::array<int, 256> runs{};
  int32_t status = spread(count, [&](int64_t index) { return ++runs[index] - 1; });
  return status == 0 && std::ranges::count(runs, 1) == count;
}

// Each task waits for all the others, so this ends only if that many threads take part.
int32_t meet(int threads, void (*then)() = nullptr) {
  std::atomic<int> arrived = 0;
  return spread(threads, [&](int64_t) {
    for (++arrived; arrived < threads;) std::this_thread::yield();
    if (then) then();
    return then ? 1 : 0;
  });
}

TEST(Threads, RunEachTaskOnceForAnyCounts) {
  for (int threads : {1, 2, 3, 7}) {
    scaly_set_threads(threads);
    for (int64_t count = 0; count <= 256; ++count) EXPECT_TRUE(runs_each_task_once(count)) << threads << " " << count;
    EXPECT_EQ(meet(threads), 0);
  }
}

TEST(Threads, GiveAFailedStatusAndRecover) {
  scaly_set_threads(3);
  for (int64_t bad : {0, 100, 255}) {
    EXPECT_EQ(spread(256, [&](int64_t index) { return index == bad ? 16 : 0; }), 16);
    EXPECT_TRUE(runs_each_task_once(256));
  }
}

TEST(Threads, ServeNestedAndConcurrentCallers) {
  scaly_set_threads(3);
  auto nest = [] {
    for (int round = 0; round < 50; ++round)
      EXPECT_EQ(spread(9, [](int64_t index) { return runs_each_task_once(index) ? 0 : 1; }), 0);
  };
  std::jthread other(nest);
  nest();
}

TEST(Threads, StartAgainInAForkedChild) {
  scaly_set_threads(3);
  ASSERT_EQ(meet(3), 0);
  pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(meet(3));
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Threads, LetOneOfSeveralFailuresBeReported) {
  scaly_set_threads(4);
  for (int round = 0; round < 2; ++round) {
    testing::internal::CaptureStderr();
    meet(4, [] {
      scaly_report_error("error ");
      scaly_report_int("%lld\n", 7);
      scaly_report_callers("inner\n");
    });
    scaly_report_callers("outer\n");
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "error 7\ninner\nouter\n");
  }
}

}  // namespace
