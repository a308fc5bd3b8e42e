#include "shadow/system/write_watch.h"

namespace clshadow {

// Windows notes writes only to memory that was allocated for that, and the driver's is not.
struct WriteWatch::Handle {};

WriteWatch::WriteWatch(std::string_view memory) : memory_(memory) {}
WriteWatch::~WriteWatch() = default;

void WriteWatch::watch(std::string_view /*part*/) const {}

ByteSet WriteWatch::untouched() const { return {}; }

void WriteWatch::abandon() const {}

}  // namespace clshadow
