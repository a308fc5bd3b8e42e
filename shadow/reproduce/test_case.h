#pragma once

#include "config/settings.h"
#include "shadow/report/reproducer.h"

namespace clshadow {

// Replays and diagnoses the capture, and decides what a test of it can check. Throws
// std::runtime_error if no driver here can replay it.
TestCase make_test_case(const Capture& capture, const Settings& settings, bool keep_whole);

}  // namespace clshadow
