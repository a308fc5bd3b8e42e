#include "shadow/report/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>

#include "shadow/report/text_view.h"

namespace clshadow {
namespace {

void write(spdlog::level::level_enum level, const char* pattern, std::string_view text) {
  spdlog::logger logger("clshadow", std::make_shared<spdlog::sinks::ansicolor_stderr_sink_mt>());
  logger.set_pattern(pattern);
  const std::string safe = printable(text);
  logger.log(level, spdlog::string_view_t(safe));
}

}  // namespace

void log_info(std::string_view text) { write(spdlog::level::info, "%n: %v", text); }
void log_warning(std::string_view text) { write(spdlog::level::warn, "%n: %^%l%$: %v", text); }
void log_error(std::string_view text) { write(spdlog::level::err, "%n: %^%l%$: %v", text); }

}  // namespace clshadow
