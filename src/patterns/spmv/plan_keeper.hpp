// Apart from problem.hpp so that the rungs, which make no plan, need no <memory>.
#pragma once

#include <memory>

namespace lanewise::patterns::spmv {

/// Where a variant's `prepare` leaves its plan, which then lives as long as the matrix.
struct plan_keeper {
  std::shared_ptr<const void> plan;
};

}  // namespace lanewise::patterns::spmv
