#pragma once

#include <span>
#include <string_view>

#include "shadow/model/blob.h"

namespace clshadow {

// A copy that a channel can lend to another process, unless it is small or memory is short. Given
// the hashes of its pages, it keeps them, and takes no memory for pages of zeros.
Blob shareable(std::string_view bytes, PageHashes hashes = {});
inline Blob shareable(const Blob& blob) { return shareable(blob.view(), blob.hashes()); }

// `base`, which is in a file and has hashes, with some pages replaced by those in `contents`. It
// costs only as much as those pages. Throws std::bad_alloc.
Blob patched(const Blob& base, std::span<const uint32_t> pages, std::string_view contents);

}  // namespace clshadow
