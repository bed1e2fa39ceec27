#include "patterns/bfs/read_back.hpp"

#include "runtime/backend.hpp"

namespace lanewise::patterns::bfs {

const void* wait_for_bytes(const call& run, const void* on_device, std::size_t bytes) {
  void* const mailbox = run.device().mailbox();
  run.copy(on_device, mailbox, bytes);
  run.device().synchronize();
  return mailbox;
}

}  // namespace lanewise::patterns::bfs
