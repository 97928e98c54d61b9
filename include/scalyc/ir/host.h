// How IR calls the host runtime, which host.h and gpu.h in runtime/host document.
#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::ir {

enum class Host : uint8_t {
  PrintText,
  PrintInt,
  PrintFloat,
  IntArgument,
  FloatArgument,
  BoolArgument,
  Clock,
  ReportError,
  ReportInt,
  ReportFloat,
  ReportCallers,
  Spread,
  SetThreads,
  ThreadCount,
  GpuCount,
  GpuRoom,
  GpuKeep,
  GpuFetch,
  GpuNote,
  GpuOpen,
  GpuArgument,
  GpuBegin,
  GpuHostAddress,
  GpuEnd,
  GpuAbandon,
  GpuTemporary,
  GpuTouch,
  GpuHolds,
  GpuPassWord,
  GpuPassBuffer,
  GpuLaunch,
  Allocate,
  Free,
  HeapMark,
  HeapKeep,
  HeapSweep,
};

constexpr bool is_print(Host function) { return function <= Host::PrintFloat; }
constexpr bool is_gpu(Host function) { return function >= Host::GpuCount && function <= Host::GpuLaunch; }
constexpr bool is_heap(Host function) { return function >= Host::Allocate; }

// Gives the result, if it has one.
ValueId call_host(Builder& builder, Host function, ValueSpan arguments);
std::optional<Host> find_host(const Function& function);
// Calls a function of the GPU runtime that gives an outcome, and checks that it is neither of the two failures.
ValueId call_gpu(Builder& builder, Host function, ValueSpan arguments, Span span,
                 std::string_view failure = "the GPU failed");

// "the tensor does not fit in memory", and so on: the same words from every engine.
Failure out_of_memory(Span span);
Failure too_deep(Span span);

}  // namespace scalyc::ir
