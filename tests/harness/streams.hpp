// What the tests need from the CUDA runtime itself. Only tests that have a GPU call these.
#pragma once

#include <lanewise/context.hpp>

#include <functional>
#include <memory>

namespace lanewise::tests {

/// A stream that is not ordered with the default one.
std::shared_ptr<CUstream_st> make_stream();

/// Captures what `enqueue` puts on the stream, and returns a function that replays it there.
std::function<void()> capture(CUstream_st* stream, const std::function<void()>& enqueue);

/// Whether `enqueue` returns while earlier work holds the stream up.
bool returns_without_waiting(CUstream_st* stream, const std::function<void()>& enqueue);

}  // namespace lanewise::tests
