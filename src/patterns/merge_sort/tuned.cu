// The shipped merge sort. Its kernels are those of <lanewise/gpu/merge_sort.cuh>.
#include "patterns/merge_sort/launches.cuh"

namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Blocks sort large tiles on chip, and then each pass through memory merges four runs.",
    .improves_on = "bottom_up",
    .run = solve_tuned<merge_sort_policy>};

}  // namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND
