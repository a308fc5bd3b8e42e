#pragma once

#include "shadow/model/element_type.h"
#include "shadow/model/launch.h"

namespace clshadow {

// A pixel's channels as slots. An unknown format is compared as bytes.
ElementType pixel_type(const ImageShape& image);

}  // namespace clshadow
