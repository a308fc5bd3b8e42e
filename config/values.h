#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"

// Values as people type them. Each parser returns nothing for text that it cannot take whole.
namespace clshadow {

std::optional<uint64_t> parse_count(std::string_view text);
// "4096", "512M", "512MiB", "1.5 GB". All units are powers of 1024.
std::optional<uint64_t> parse_size(std::string_view text);
// "30", "30s", "500ms", "2min".
std::optional<Seconds> parse_duration(std::string_view text);
// "0.02" or "2%", from 0 to 1.
std::optional<double> parse_share(std::string_view text);
std::optional<bool> parse_switch(std::string_view text);
// "3", "10-20", "100-", separated by commas.
std::optional<std::vector<LaunchNumbers>> parse_launch_numbers(std::string_view text);

// The start of what a person wrote, short enough to repeat in a message.
std::string abridged(std::string_view text);
// The candidate that takes the fewest edits to reach.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace clshadow
