#include "shadow/source/instrument/control.h"

#include "shadow/model/text.h"
#include "shadow/source/instrument/preludes.h"

namespace clshadow {

void restrict_to(const Box& box, ControlHeader& header, Range& range) {
  header.first_group = box.first;
  header.groups = range.groups();
  range.global = range_of(box, range).global;
}

std::string control_prelude() {
  return cat("#define __CS_CONTROL_ADDRESS ", kControlAddress, "ul\n", prelude::control,
             prelude::work_items);
}

}  // namespace clshadow
