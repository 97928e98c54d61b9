// How IR calls the host runtime, which runtime/host/host.h documents.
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
  Allocate,
  Free,
  HeapMark,
  HeapKeep,
  HeapSweep,
};

constexpr bool is_print(Host function) { return function <= Host::PrintFloat; }
constexpr bool is_heap(Host function) { return function >= Host::Allocate; }

// Gives the result, if it has one.
ValueId call_host(Builder& builder, Host function, ValueSpan arguments);
std::optional<Host> find_host(const Function& function);

// "the tensor does not fit in memory", and so on: the same words from every engine.
Failure out_of_memory(Span span);
Failure too_deep(Span span);

}  // namespace scalyc::ir
