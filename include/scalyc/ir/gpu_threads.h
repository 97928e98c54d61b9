// What a kernel asks of the GPU that runs it, as calls of functions that have no body.
#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::ir {

enum class ThreadIndex : uint8_t { Thread, Block, BlockSize };

// It takes a constant number of bytes. Each call of it stands for its own memory, which a block's threads share.
constexpr std::string_view shared_memory_symbol = "scaly_shared_memory";
constexpr int64_t shared_alignment = 16;

ValueId read_thread_index(Builder& builder, ThreadIndex which);
ValueId allocate_shared(Builder& builder, Scalar element, int64_t bytes);
// Waits for those of the block's threads that have not ended.
void await_block(Builder& builder);

bool is_gpu_primitive(const Function& function);

}  // namespace scalyc::ir
