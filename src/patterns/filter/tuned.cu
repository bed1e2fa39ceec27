// The shipped filter. Its kernels are in tuned/kernels.cuh and tuned/small.cuh.
#include "patterns/filter/tuned/launches.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Each thread slides a window of registers over 32 or more results. A blur's two passes are fused.",
    .improves_on = "cached_halo",
    .run = launch_filter<filter_policy>};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
