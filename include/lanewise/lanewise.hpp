// The whole public API. Plain C++20: no CUDA header is needed.
#pragma once

#include <lanewise/detail/toolchain.hpp>
// The rest come after it, so that its message is the first.
#include <lanewise/bfs.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/conjugate_gradient.hpp>
#include <lanewise/context.hpp>
#include <lanewise/error.hpp>
#include <lanewise/filter.hpp>
#include <lanewise/graph.hpp>
#include <lanewise/grayscale.hpp>
#include <lanewise/half.hpp>
#include <lanewise/histogram.hpp>
#include <lanewise/map.hpp>
#include <lanewise/matmul.hpp>
#include <lanewise/matvec.hpp>
#include <lanewise/merge.hpp>
#include <lanewise/merge_sort.hpp>
#include <lanewise/partition.hpp>
#include <lanewise/reduce.hpp>
#include <lanewise/scan.hpp>
#include <lanewise/segments.hpp>
#include <lanewise/select.hpp>
#include <lanewise/sort.hpp>
#include <lanewise/sparse.hpp>
#include <lanewise/spmv.hpp>
#include <lanewise/stencil.hpp>
#include <lanewise/transpose.hpp>
#include <lanewise/variants.hpp>
#include <lanewise/version.hpp>
#include <lanewise/view.hpp>
