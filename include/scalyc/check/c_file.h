// What `use c` learns of a C file. The driver supplies the reader, so that checking does not depend on Clang.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "scalyc/ir/type.h"

namespace scalyc::check {

// A number, or a pointer to numbers, as the target has it.
struct CType {
  ir::Scalar scalar = ir::Scalar::F64;
  bool is_unsigned = false;  // a uint64_t is an I64 with this set
  bool is_pointer = false;
  bool points_to_const = false;
  std::string spelling;

  friend bool operator==(const CType&, const CType&) = default;
};

struct CParameter {
  std::string name;  // may be empty
  CType type;
  int64_t least_count = 0;  // from a declaration such as `double x[3]`
};

struct CFunction {
  std::string name;
  std::string symbol;  // of the function that calls it with the IR's types
  std::vector<CParameter> parameters;
  std::optional<CType> result;
  std::string place;     // of a static one, which its name alone does not tell from others
  std::string obstacle;  // why a model cannot call it, if it cannot
};

// A macro, an enumerator or a constant variable.
struct CConstant {
  std::string name;
  ir::Scalar element = ir::Scalar::I64;
  std::vector<int64_t> shape;
  std::vector<ir::Bits> values;

  friend bool operator==(const CConstant&, const CConstant&) = default;
};

struct CFile {
  struct Input {
    std::string path;
    std::string text;
  };

  bool is_system = false;  // only then does it have the names of the system's headers
  std::vector<CFunction> functions;
  std::vector<CConstant> constants;
  std::vector<Input> inputs;  // itself, and all that it includes
};

// A file that cannot be found, or that is not valid C.
struct CError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class CReader {
 public:
  virtual ~CReader() = default;
  // Seeks it as `#include "name"` would in a file of that folder. The result lasts as long as the reader.
  virtual const CFile& read(const std::string& name, const std::string& folder) = 0;
};

}  // namespace scalyc::check
