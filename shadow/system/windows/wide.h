#pragma once

#include <string>

#include "shadow/system/files.h"

namespace clshadow {

// Our text is UTF-8.
inline std::string narrow(const std::wstring& text) { return fs::path(text).string(); }
inline std::wstring wide(const std::string& text) { return path_of(text).wstring(); }

// The answer of a function that takes a buffer and its size, and returns the length.
template <class Fill>
std::wstring wide_answer(Fill fill) {
  constexpr unsigned long kLongest = 32768;
  std::wstring text(kLongest, L'\0');
  const unsigned long length = fill(text.data(), kLongest);
  return text.substr(0, length < kLongest ? length : 0);
}

}  // namespace clshadow
