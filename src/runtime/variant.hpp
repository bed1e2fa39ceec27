// The record that each variant's file defines. Kernel files include this, so it stays light.
#pragma once

#include <lanewise/detail/call.hpp>

namespace lanewise {
class context;
}

namespace lanewise::patterns {

// Every pattern is written in the runtime's terms: call, launch, divide_up and so on.
using namespace lanewise::detail;

/// The `.block_size` and `.tile` options. Zero leaves the choice to the rung.
struct rung_options {
  int block_size = 0;
  int tile = 0;
};

template <class Problem>
struct variant {
  const char* name;
  const char* idea;
  const char* improves_on = "";
  bool takes_block_size = false;
  bool takes_tile = false;
  /// Returns why it cannot run this problem, or null if it can. No function means that it runs them all.
  const char* (*declines)(const device_limits&, const Problem&) = nullptr;
  /// Work that is done once for an object which many calls use, such as a sparse matrix. It may wait and allocate.
  void (*prepare)(const context&, const Problem&) = nullptr;
  /// The arguments are checked by now.
  void (*run)(call&, const Problem&);
};

}  // namespace lanewise::patterns
