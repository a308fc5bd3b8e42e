#pragma once

#include "shadow/engine/splice.h"

namespace clshadow::engine {

SplicedSource splice_headers(const SpliceJob& job);

}  // namespace clshadow::engine
