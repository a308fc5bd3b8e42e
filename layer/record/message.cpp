#include "layer/record/message.h"

#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow {

void print_message(const std::string& message) {
  write_to_standard_error(cat("clshadow: ", message, '\n'));
}

}  // namespace clshadow
