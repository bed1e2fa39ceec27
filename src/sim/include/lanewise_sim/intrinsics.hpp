// The intrinsics that users' programs want, beyond those of device.hpp and math.hpp.
#pragma once

#include <lanewise_sim/device.hpp>

#include <type_traits>

namespace lanewise::sim {

/// The thread's place in its block, and the block's in its grid.
inline unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
inline unsigned long long block_rank() {
  return blockIdx.x + gridDim.x * (blockIdx.y + static_cast<unsigned long long>(gridDim.y) * blockIdx.z);
}

template <class T>
T high_product(T one, T other) {
  using wide = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
  return static_cast<T>(static_cast<wide>(one) * static_cast<wide>(other) >> 8 * sizeof(T));
}

inline unsigned long long pair_of(unsigned low, unsigned high) {
  return static_cast<unsigned long long>(high) << 32 | low;
}

// An address in shared memory must fit in 32 bits. It is an offset from the dynamic array or, with the top bit set,
// from a gigabyte below one of the program's own variables, near which the static arrays lie.
inline constexpr std::uintptr_t static_shared_flag = 1U << 31;
inline std::uintptr_t dynamic_shared_origin() { return reinterpret_cast<std::uintptr_t>(dynamic_shared_memory); }
inline std::uintptr_t static_shared_origin() { return reinterpret_cast<std::uintptr_t>(&this_module) - (1U << 30); }

}  // namespace lanewise::sim

inline long long clock64() { return lanewise::sim::steps_taken(); }

inline int __mulhi(int one, int other) { return lanewise::sim::high_product(one, other); }
inline unsigned __umulhi(unsigned one, unsigned other) { return lanewise::sim::high_product(one, other); }
inline long long __mul64hi(long long one, long long other) { return lanewise::sim::high_product(one, other); }
inline unsigned long long __umul64hi(unsigned long long one, unsigned long long other) {
  return lanewise::sim::high_product(one, other);
}
inline int __mul24(int one, int other) { return static_cast<int>(1LL * (one << 8 >> 8) * (other << 8 >> 8)); }
inline unsigned __umul24(unsigned one, unsigned other) { return (one & 0xffffff) * (other & 0xffffff); }
inline int __hadd(int one, int other) { return static_cast<int>((0LL + one + other) >> 1); }
inline int __rhadd(int one, int other) { return static_cast<int>((1LL + one + other) >> 1); }
inline unsigned __uhadd(unsigned one, unsigned other) { return (0ULL + one + other) >> 1; }
inline unsigned __urhadd(unsigned one, unsigned other) { return (1ULL + one + other) >> 1; }
inline unsigned __sad(int one, int other, unsigned sum) { return sum + __builtin_llabs(0LL + one - other); }
inline unsigned __usad(unsigned one, unsigned other, unsigned sum) { return sum + __builtin_llabs(0LL + one - other); }

inline unsigned __dp4a(unsigned one, unsigned other, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (one >> shift & 0xff) * (other >> shift & 0xff);
  return sum;
}
inline int __dp4a(int one, int other, int sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (one << shift >> 24) * (other << shift >> 24);
  return sum;
}

inline unsigned long long __brevll(unsigned long long bits) {
  bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
  bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
  return __builtin_bswap64((bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned bits) { return __brevll(bits) >> 32; }

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return lanewise::sim::pair_of(low, high) << (shift < 32 ? shift : 32) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return lanewise::sim::pair_of(low, high) >> (shift < 32 ? shift : 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

#define LANEWISE_SIM_CACHED(load, store)                      \
  template <class T>                                          \
  T load(const T* address) {                                  \
    return __ldg(address);                                    \
  }                                                           \
  template <class T>                                          \
  void store(T* address, std::remove_reference_t<T&> value) { \
    *address = value;                                         \
  }
LANEWISE_SIM_CACHED(__ldca, __stwb)
LANEWISE_SIM_CACHED(__ldcg, __stcg)
LANEWISE_SIM_CACHED(__ldcs, __stcs)
LANEWISE_SIM_CACHED(__ldlu, __stwt)
#undef LANEWISE_SIM_CACHED

template <class T>
T __ldcv(const T* address) {
  if constexpr (std::is_scalar_v<T>) return *static_cast<const volatile T*>(address);
  return *address;
}

inline std::size_t __cvta_generic_to_shared(const void* pointer) {
  using namespace lanewise::sim;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (address - dynamic_shared_origin() < 1 << 20) return address - dynamic_shared_origin();
  return address - static_shared_origin() + static_shared_flag;
}

inline void* __cvta_shared_to_generic(std::size_t address) {
  using namespace lanewise::sim;
  const std::uintptr_t origin = (address & static_shared_flag) != 0 ? static_shared_origin() : dynamic_shared_origin();
  return reinterpret_cast<void*>(origin + address % static_shared_flag);
}

// From before sm_70, when the lanes that were there took part.
#define LANEWISE_SIM_OLD_SHUFFLE(name)                      \
  template <class T>                                        \
  auto name(T value, unsigned lane, int width = 32) {       \
    return name##_sync(__activemask(), value, lane, width); \
  }
LANEWISE_SIM_OLD_SHUFFLE(__shfl)
LANEWISE_SIM_OLD_SHUFFLE(__shfl_up)
LANEWISE_SIM_OLD_SHUFFLE(__shfl_down)
LANEWISE_SIM_OLD_SHUFFLE(__shfl_xor)
#undef LANEWISE_SIM_OLD_SHUFFLE
inline unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
inline int __any(int predicate) { return __any_sync(__activemask(), predicate); }
inline int __all(int predicate) { return __all_sync(__activemask(), predicate); }
