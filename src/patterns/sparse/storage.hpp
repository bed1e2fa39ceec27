// What the copies of a sparse_matrix or a graph share.
#pragma once

#include <lanewise/graph.hpp>
#include <lanewise/sparse.hpp>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "patterns/sparse/form.hpp"
#include "runtime/array.hpp"

namespace lanewise::detail {

struct sparse_storage {
  context owner;
  patterns::sparse_form form{};
  sparse_arrays arrays{};      ///< The same arrays as `form` has.
  std::vector<array> owned{};  ///< Those that are not borrowed.
  bool in_order = false;       ///< Known to be sorted, with no two entries in one place.

  // What plan_spmv makes, under the lock.
  mutable std::mutex planning{};
  mutable bool planned = false;
  mutable std::optional<sparse_matrix> as_csr{};  ///< Unless it is CSR itself.
  mutable std::shared_ptr<const void> spmv_plan{};
};

struct graph_storage {
  context owner;
  std::int64_t vertices = 0;
  std::int64_t edges = 0;
  bool undirected = false;
  adjacency outgoing{};
  adjacency incoming{};
  std::vector<array> owned{};
};

/// Throws value_error unless `ctx` runs on the device of `owner`, which holds the argument of that name.
void check_same_device(const context& ctx, const char* operation, const char* name, const context& owner);

}  // namespace lanewise::detail
