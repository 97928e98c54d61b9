// How values read as text, in a print or in an assertion's message.
#pragma once

#include "frame.h"

namespace scalyc::check {

class Formatter {
 public:
  explicit Formatter(Frame& owner) : frame(owner) {}
  Formatter(const Formatter&) = delete;
  Formatter& operator=(const Formatter&) = delete;
  virtual ~Formatter() = default;

  void text(std::string_view more) { pending += more; }
  // `format` is that of an f-string's field.
  void add(const Operand& item, std::string_view format = {});

 protected:
  // For the host runtime. A Bool that shows as a word has no conversion.
  struct Conversion {
    std::string text;
    bool marks_float = false;
    int width = 0;
  };

  // It is a Bool, an Int or an f64.
  virtual void add_number(ValueId number, const Conversion& conversion) = 0;
  virtual void add_rows(const Tensor& tensor, std::string_view format) = 0;
  virtual void add_unit(const Unit& unit) = 0;
  // A number or a tensor, with no unit.
  void add_numbers(const Value& value, std::string_view format);

  Frame& frame;
  std::string pending;  // the text since the last number

 private:
  void add_group(const Group& group, Span span, std::string_view format);
};

}  // namespace scalyc::check
