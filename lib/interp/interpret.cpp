#include "scalyc/interp/interpret.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "host.h"
#include "scalyc/ir/evaluate.h"
#include "scalyc/ir/host.h"
#include "scalyc/support/limits.h"

namespace scalyc::interp {
namespace {

using namespace ir;
using Data = llvm::SmallVector<Datum, 4>;

Bits call_host(Host function, llvm::ArrayRef<Datum> in) {
  auto text = [&] { return static_cast<const char*>(in[0].address()); };
  auto integer = [&](size_t i) { return static_cast<int64_t>(in[i].bits); };
  switch (function) {
    case Host::PrintText: scaly_print_text(text()); return 0;
    case Host::PrintInt: scaly_print_int(text(), integer(1)); return 0;
    case Host::PrintFloat: scaly_print_float(text(), in[1].bits != 0, std::bit_cast<double>(in[2].bits)); return 0;
    case Host::IntArgument: return scaly_int_argument(integer(0), static_cast<int64_t*>(in[1].address()));
    case Host::FloatArgument: return scaly_float_argument(integer(0), static_cast<double*>(in[1].address()));
    case Host::BoolArgument: return scaly_bool_argument(integer(0), static_cast<bool*>(in[1].address()));
    case Host::Clock: return std::bit_cast<Bits>(scaly_clock());
    case Host::SetThreads: scaly_set_threads(integer(0)); return 0;
    case Host::ThreadCount: return scaly_thread_count();
    // The interpreter has no GPU.
    case Host::GpuRoom: return in[0].bits;
    case Host::GpuCount:
    case Host::GpuKeep:
    case Host::GpuFetch: return 0;
    default: throw CompilerBug("reference IR does not manage its own memory or errors");
  }
}

std::string format_detail(const Failure::Piece& piece, Scalar type, Bits bits) {
  if (type == Scalar::Bool) return bits != 0 ? "true" : "false";
  std::array<char, SCALY_NUMBER_BYTES> text{};
  if (is_float(type))
    scaly_format_float(text.data(), piece.conversion.c_str(), piece.marks_float, float_value(type, bits));
  else
    std::snprintf(text.data(), text.size(), piece.conversion.c_str(), static_cast<long long>(bits));
  return text.data();
}

class Machine {
 public:
  Machine(const Module& module, uint64_t max_steps) : module_(module), max_steps_(max_steps) {}

  Data call(FunctionId id, llvm::ArrayRef<Datum> arguments) {
    const Function& function = module_[id];
    Frame frame{function, initial_registers(id)};
    frame.set(function.parameters(), arguments);
    run(frame, function.body);
    return frame.get(function.results());
  }

 private:
  struct Frame {
    const Function& function;
    IdVector<ValueId, Datum> registers;

    Bits& bits(ValueId value) { return registers[value].bits; }
    int64_t integer(ValueId value) { return static_cast<int64_t>(bits(value)); }
    Data get(ValueSpan values) const {
      Data data;
      for (ValueId value : values) data.push_back(registers[value]);
      return data;
    }
    void set(ValueSpan values, llvm::ArrayRef<Datum> data) {
      for (auto [value, datum] : llvm::zip(values, data)) registers[value] = datum;
    }
  };

  const IdVector<ValueId, Datum>& initial_registers(FunctionId id) {
    auto [entry, is_new] = initial_registers_.try_emplace(id);
    if (is_new)
      for (const Value& value : module_[id].values)
        entry->second.add(value.kind == Value::Kind::Table ? Datum::at(module_.tables[value.table()].bytes.data())
                                                           : Datum{value.payload});
    return entry->second;
  }

  [[noreturn]] void fail(const Instruction& instruction, Failure failure) const {
    RunError error;
    error.failure = std::move(failure);
    error.call_chain = module_.call_chain(instruction.location);
    throw RunError(std::move(error));
  }

  Failure failure_of(Frame& frame, const Instruction& check) const {
    Failure failure = module_.failures[check.failure()];
    ValueSpan details = ValueSpan(check.operands).drop_front();
    if (details.empty()) return failure;
    failure.message.clear();
    for (const Failure::Piece& piece : failure.pieces) {
      failure.message += piece.text;
      if (details.empty()) continue;
      ValueId detail = details.consume_front();
      failure.message += format_detail(piece, frame.function.type(detail).scalar, frame.bits(detail));
    }
    return failure;
  }

  void run(Frame& frame, RegionId region) {
    const std::vector<InstructionId>& body = frame.function[region].body;
    steps_ += body.size() + 1;
    for (InstructionId id : body) execute(frame, frame.function[id]);
  }

  // Only loops and calls can make a run long, so only they look at the count.
  void check_steps(const Instruction& instruction) const {
    if (steps_ > max_steps_)
      fail(instruction, {ErrorKind::Limit, module_.span_of(instruction),
                         fmt::format("a constant takes more than {} steps to evaluate", max_steps_)});
  }

  void execute(Frame& frame, const Instruction& instruction) {
    const Function& function = frame.function;
    ValueSpan in = instruction.operands;
    if (instruction.op == Op::Select) {
      frame.registers[instruction.result()] = frame.registers[in[frame.bits(in[0]) != 0 ? 1 : 2]];
    } else if (is_arithmetic(instruction.op)) {
      frame.bits(instruction.result()) =
          evaluate(instruction.op, function.type(in[0]).scalar, function.type(instruction.result()).scalar,
                   frame.bits(in.front()), frame.bits(in.back()));
    } else if (instruction.op < Op::If) {
      access_memory(frame, instruction);
    } else {
      transfer_control(frame, instruction);
    }
  }

  Datum allocate(const Instruction& instruction, int64_t count, Scalar element) const {
    void* memory = std::calloc(std::max<int64_t>(count, 1), size_in_bytes(element));  // NOLINT(*-no-malloc)
    if (!memory) fail(instruction, out_of_memory(module_.span_of(instruction)));
    return {Datum::at(memory).bits, std::shared_ptr<void>(memory, std::free)};
  }

  void access_memory(Frame& frame, const Instruction& instruction) {
    ValueSpan in = instruction.operands;
    const Datum& buffer = frame.registers[in[0]];
    Scalar element = frame.function.type(in[0]).scalar;
    auto bytes = [&](size_t pointer, size_t count) {
      return frame.bits(in[count]) * size_in_bytes(frame.function.type(in[pointer]).scalar);
    };
    switch (instruction.op) {
      case Op::Alloc:
        frame.registers[instruction.result()] = {};
        frame.registers[instruction.result()] =
            allocate(instruction, frame.integer(in[0]), frame.function.type(instruction.result()).scalar);
        break;
      case Op::View: frame.registers[instruction.result()] = {buffer.bits + bytes(0, 1), buffer.owner}; break;
      case Op::Load:
        frame.bits(instruction.result()) = read_element(element, buffer.address(), frame.integer(in[1]));
        break;
      case Op::Store: write_element(element, buffer.address(), frame.integer(in[1]), frame.bits(in[2])); break;
      case Op::Copy:
        if (bytes(0, 2) > 0) std::memcpy(buffer.address(), frame.registers[in[1]].address(), bytes(0, 2));
        break;
      case Op::Overlaps:
        frame.bits(instruction.result()) =
            buffer.bits < frame.bits(in[2]) + bytes(2, 3) && frame.bits(in[2]) < buffer.bits + bytes(0, 1);
        break;
      default: throw CompilerBug(fmt::format("reference IR has no {}", info(instruction.op).name));
    }
  }

  void transfer_control(Frame& frame, const Instruction& instruction) {
    switch (instruction.op) {
      case Op::If: {
        RegionId taken = instruction.regions[frame.bits(instruction.operands[0]) != 0 ? 0 : 1];
        run(frame, taken);
        frame.set(instruction.results, frame.get(frame.function[taken].results));
        break;
      }
      case Op::For:
      case Op::Repeat: run_loop(frame, instruction); break;
      case Op::Call: run_call(frame, instruction); break;
      case Op::Check:
        if (frame.bits(instruction.operands[0]) == 0) fail(instruction, failure_of(frame, instruction));
        break;
      default: throw CompilerBug("reference IR has no exit");
    }
  }

  void run_loop(Frame& frame, const Instruction& loop) {
    const Function& function = frame.function;
    const Region& body = function[loop.regions[0]];
    ValueSpan carried = function.carried(loop);
    ValueSpan yielded = function.yielded(loop);
    frame.set(carried, frame.get(loop.initial()));
    auto iterate = [&] {
      check_steps(loop);
      run(frame, loop.regions[0]);
      bool again = loop.op == Op::Repeat && frame.bits(body.results[0]) != 0;
      if (!carried.empty()) frame.set(carried, frame.get(yielded));
      return again;
    };
    if (loop.op == Op::Repeat) {
      while (iterate()) continue;
    } else {
      for (int64_t i = frame.integer(loop.operands[0]); i < frame.integer(loop.operands[1]); i += loop.attribute) {
        frame.bits(body.parameters[0]) = i;
        iterate();
      }
    }
    frame.set(loop.results, frame.get(carried));
  }

  void run_call(Frame& frame, const Instruction& instruction) {
    const Function& callee = module_[instruction.callee()];
    Data arguments = frame.get(instruction.operands);
    if (auto host = find_host(callee)) {
      frame.set(instruction.results, Datum{call_host(*host, arguments)});
      return;
    }
    check_steps(instruction);
    int64_t outer_depth = depth_;
    if (callee.is_recursive && ++depth_ > limits::recursion) fail(instruction, too_deep(module_.span_of(instruction)));
    try {
      frame.set(instruction.results, call(instruction.callee(), arguments));
    } catch (RunError& error) {
      llvm::append_range(error.call_chain, module_.call_chain(instruction.location));
      throw;
    }
    depth_ = outer_depth;
  }

  const Module& module_;
  uint64_t max_steps_;
  uint64_t steps_ = 0;
  int64_t depth_ = 0;
  std::map<FunctionId, IdVector<ValueId, Datum>> initial_registers_;
};

}  // namespace

std::vector<Datum> interpret(const Module& module, FunctionId function, llvm::ArrayRef<Datum> arguments,
                             uint64_t max_steps) {
  Data results = Machine(module, max_steps).call(function, arguments);
  return {results.begin(), results.end()};
}

}  // namespace scalyc::interp
