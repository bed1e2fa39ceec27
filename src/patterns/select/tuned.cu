// The shipped select for the built-in types. Its kernel is a template that users instantiate too: see
// lanewise/detail/select_tiles.cuh.
#include "patterns/select/launches.cuh"

namespace lanewise::patterns::select::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Lasting blocks count the next tile while the kept items of the last one wait for their place.",
    .improves_on = "one_kernel",
    .run = launch_selection<select_policy>};

}  // namespace lanewise::patterns::select::inline LANEWISE_BACKEND
