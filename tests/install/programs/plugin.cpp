// A shared library with Lanewise inside. It uses each kind of device, and so all that the library links.
#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <iostream>
#include <vector>

namespace lw = lanewise;

namespace {

lw::context context_for(const lw::device_info& device) {
  if (device.kind == lw::device_kind::cuda) return lw::context::cuda(device.index);
  return device.kind == lw::device_kind::sim ? lw::context::sim() : lw::context::cpu();
}

}  // namespace

void scan_on_each_kind_of_device() {
  for (const lw::device_info& device : lw::devices()) {
    if (device.index != 0) continue;
    const lw::context ctx = context_for(device);
    auto items = lw::to_device(ctx, std::vector<std::uint32_t>(1000, 3));
    lw::inclusive_scan(ctx, items, items);
    std::cout << lw::name_of(device.kind) << ' ' << lw::to_host(ctx, items).back() << '\n';
  }
}
