#pragma once

#include <lanewise/detail/launch.cuh>

#include "patterns/histogram/problem.hpp"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {

/// The top levels of a binary search of given edges, in shared memory. Node k has children 2k and 2k + 1, so the nodes
/// of a level lie side by side, in different banks; in sorted order they would all share one.
struct edge_tree {
  static constexpr int most_levels = 12;

  int bins;
  int height;  ///< Of the whole search, over bins padded to a power of two with copies of the last edge.

  LANEWISE_HOST_DEVICE int levels() const { return smaller(height, int{most_levels}); }

  template <class Edge>
  __device__ void plant(const Edge* edges, Edge* nodes) const {
    for (int node = 1 + threadIdx.x; node < 1 << levels(); node += blockDim.x) {
      const int depth = 31 - __clz(node);
      nodes[node] = edges[smaller((2 * (node - (1 << depth)) + 1) << (height - 1 - depth), bins)];
    }
  }

  /// All the values go down together, so that their loads overlap.
  template <class Edge, class T, int Count>
  __device__ void search(const Edge* edges, const Edge* nodes, const T (&values)[Count], int (&found)[Count]) const {
    Edge compared[Count];
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      compared[item] = static_cast<Edge>(values[item]);
      found[item] = 1;
    }
#pragma unroll 1
    for (int level = 0; level < levels(); ++level) {
#pragma unroll
      for (int item = 0; item < Count; ++item) found[item] = 2 * found[item] + (nodes[found[item]] <= compared[item]);
    }
#pragma unroll
    for (int& bin : found) bin = (bin - (1 << levels())) << (height - levels());
#pragma unroll 1
    for (int step = 1 << (height - levels()) >> 1; step > 0; step /= 2) {
#pragma unroll
      for (int item = 0; item < Count; ++item)
        found[item] += edges[smaller(found[item] + step, bins)] <= compared[item] ? step : 0;
    }
    const Edge low = edges[0];
    const Edge high = edges[bins];
#pragma unroll
    for (int item = 0; item < Count; ++item) {
      found[item] = compared[item] >= low && compared[item] <= high ? smaller(found[item], bins - 1) : -1;
    }
  }
};

/// Whichever kind of bins a problem has, chosen at run time: for kernels in which a branch costs little.
template <class T>
struct any_bins {
  even_bins<real_for<T>> even;
  const double* f64_edges;
  const T* own_edges;
  edge_tree tree;

  static any_bins make(call& run, const problem& job) {
    if (job.even) return {even_bins<real_for<T>>::make(job.even_edges, job.bins), nullptr, nullptr, {}};
    any_bins given{};
    given.tree = {job.bins, bits_for(job.bins)};
    if (job.edges.type == dtype::f64) {
      given.f64_edges = static_cast<const double*>(job.edges.dense(run));
    } else {
      given.own_edges = static_cast<const T*>(job.edges.dense(run));
    }
    return given;
  }

  __device__ int bin_of(T value) const {
    if (f64_edges != nullptr) return given_bins<double>{f64_edges, tree.bins}.bin_of(static_cast<double>(value));
    if (own_edges != nullptr) return given_bins<T>{own_edges, tree.bins}.bin_of(value);
    return even.bin_of(static_cast<real_for<T>>(value));
  }

  int tree_bytes() const {
    return static_cast<int>(own_edges != nullptr ? sizeof(T) : sizeof(double)) << tree.levels();
  }

  /// The whole block fills `tree_bytes` of shared memory at `nodes`, for `bins_of`.
  __device__ void plant_tree(void* nodes) const {
    if (f64_edges != nullptr) tree.plant(f64_edges, static_cast<double*>(nodes));
    if (own_edges != nullptr) tree.plant(own_edges, static_cast<T*>(nodes));
  }

  template <int Count>
  __device__ void bins_of(const T (&values)[Count], int (&found)[Count], const void* nodes) const {
    if (f64_edges != nullptr) return tree.search(f64_edges, static_cast<const double*>(nodes), values, found);
    if (own_edges != nullptr) return tree.search(own_edges, static_cast<const T*>(nodes), values, found);
    if (even.slack == 0) {
#pragma unroll
      for (int item = 0; item < Count; ++item) found[item] = even.bin_of_coarse(static_cast<real_for<T>>(values[item]));
    } else {
#pragma unroll
      for (int item = 0; item < Count; ++item) found[item] = even.bin_of(static_cast<real_for<T>>(values[item]));
    }
  }
};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
