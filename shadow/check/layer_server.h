#pragma once

namespace clshadow {

// The checker process that a layer starts: checks what arrives at its socket until the application
// says goodbye or dies, then writes the summary.
void serve_layer(int ledger_id);

}  // namespace clshadow
