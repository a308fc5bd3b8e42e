#include "shadow/source/instrument/control.h"

#include "shadow/model/text.h"
#include "shadow/source/instrument/preludes.h"

namespace clshadow {

std::string control_prelude() {
  return cat("#define __CS_CONTROL_ADDRESS ", kControlAddress, "ul\n#define __CS_MOST_SITES ",
             kMostSites, '\n', prelude::control, prelude::work_items);
}

}  // namespace clshadow
