#pragma once

#include <string>
#include <vector>

#include "shadow/model/launch.h"
#include "shadow/source/instrument/rewrite.h"

// Kernels that report on themselves through one more buffer, as their last argument. They run on
// any device, and change as little of the text as they can, so that a compiler's fault stays.
namespace clshadow {

// Adds a parameter, first or last, to a list that may be empty or `void`.
Edit add_parameter(const Syntax& syntax, const Node& function, const std::string& parameter,
                   bool first);
// Adds a zeroed buffer as the launch's last argument and last allocation.
Launch with_buffer(Launch launch, uint64_t bytes);

// False if a macro makes a function's head or body, so that the probes need the expanded source.
bool can_probe(const Syntax& syntax);

// Reports the local size, as three words.
Unit local_size_probe(const Syntax& syntax);

struct WatchedLocal {
  std::string name;
  uint64_t bytes = 0;
  ElementType element;
};

struct LocalProbe {
  Unit unit;
  std::vector<WatchedLocal> variables;
  uint64_t record_words = 0;
  uint64_t output_words = 0;
};

// See kernels/prelude/local_probe.cl. It has no variables if there is nothing safe to watch.
LocalProbe local_memory_probe(const Syntax& syntax, const Launch& launch, const Triple& group);

struct ValueProbe {
  struct Assignment {
    std::string text;
    Place place;
    Scalar scalar = Scalar::i32;
  };

  Unit unit;
  std::vector<Assignment> sites;
  uint64_t output_words = 0;
};

// See kernels/prelude/value_probe.cl.
ValueProbe value_probe(const Syntax& syntax, const Triple& global_id);

// A kernel of this name, whose only argument gets each record's size, alignment and offsets.
inline constexpr const char* kLayoutKernel = "clshadow_layout";
Unit layout_probe(const Syntax& syntax, const std::vector<RecordLayout>& records);

}  // namespace clshadow
