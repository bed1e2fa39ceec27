// Linked in place of streams_cuda.cpp in a build without CUDA, where the tests that call these are skipped.
#include <lanewise/error.hpp>

#include "harness/streams.hpp"

namespace lanewise::tests {
namespace {

[[noreturn]] void refuse() { throw error("there are no streams in a build without CUDA"); }

}  // namespace

std::shared_ptr<CUstream_st> make_stream() { refuse(); }
std::function<void()> capture(CUstream_st* /*stream*/, const std::function<void()>& /*enqueue*/) { refuse(); }
bool returns_without_waiting(CUstream_st* /*stream*/, const std::function<void()>& /*enqueue*/) { refuse(); }

}  // namespace lanewise::tests
