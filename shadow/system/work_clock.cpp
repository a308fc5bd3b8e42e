#include "shadow/system/work_clock.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "shadow/model/text.h"
#include "shadow/system/files.h"

namespace clshadow {

Seconds WorkClock::read() {
  // Counted from the gap before the state, in "tid (name) state ...".
  constexpr size_t kUserTime = 12;
  const Seconds tick(1.0 / static_cast<double>(sysconf(_SC_CLK_TCK)));
  const Seconds passed = since(std::exchange(last_, Clock::now()));
  Seconds busiest{};
  bool is_any_running = false;
  std::error_code error;
  for (fs::directory_iterator entry(cat("/proc/", pid_, "/task"), error), end; entry != end;
       entry.increment(error)) {
    std::string status;
    std::ifstream file(entry->path() / "stat");
    std::getline(file, status);
    const auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
    if (fields.size() < kUserTime + 2) continue;
    const Seconds used = tick * (std::stod(std::string(fields[kUserTime])) +
                                 std::stod(std::string(fields[kUserTime + 1])));
    Seconds& earlier = used_.try_emplace(std::stoi(status), used).first->second;
    busiest = std::max(busiest, used - std::exchange(earlier, used));
    is_any_running |= fields[1] == "R";
  }
  return total_ += is_any_running ? std::min(busiest, passed) : passed;
}

}  // namespace clshadow
