#pragma once

#include "activity.h"
#include "scalyc/ir/module.h"

namespace scalyc::derive {

// Puts the linear buffers that branches and loops choose among into one allocation, so that the choice is of an
// offset, which a tape can hold. Each of them comes from an Alloc.
void pool_shadows(ir::Module& module, ir::Function& function, const Activity& linear);

}  // namespace scalyc::derive
