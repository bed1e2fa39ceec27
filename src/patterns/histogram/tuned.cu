// The shipped histogram. choice.cuh plans it; counting.cuh and general.cuh hold its kernels.
#include "patterns/histogram/choice.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Counters in shared memory: a copy for each bank, or packed in 16 bits, or a cache of common bins.",
    .improves_on = "aggregated",
    .run = launch_histogram<histogram_policy>};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
