// The atomic functions, for the types that CUDA has them for. Every scope is the whole device.
#pragma once

#include <lanewise_sim/machine.hpp>

#define LANEWISE_SIM_ATOMIC_NAMED(name, item, updated)                 \
  LANEWISE_SIM_UNWATCHED inline item name(item* address, item value) { \
    lanewise::sim::begin_atomic(address, sizeof(item));                \
    const item old = *address;                                         \
    *address = updated;                                                \
    return old;                                                        \
  }

#define LANEWISE_SIM_SWAP_NAMED(name, item)                                           \
  LANEWISE_SIM_UNWATCHED inline item name(item* address, item expected, item value) { \
    lanewise::sim::begin_atomic(address, sizeof(item));                               \
    const item old = *address;                                                        \
    if (old == expected) *address = value;                                            \
    return old;                                                                       \
  }

#define LANEWISE_SIM_IN_SCOPES(define, name, ...) \
  define(name, __VA_ARGS__) define(name##_block, __VA_ARGS__) define(name##_system, __VA_ARGS__)
#define LANEWISE_SIM_ATOMIC(name, item, updated) LANEWISE_SIM_IN_SCOPES(LANEWISE_SIM_ATOMIC_NAMED, name, item, updated)

#define LANEWISE_SIM_INTEGER_ATOMICS(item)                        \
  LANEWISE_SIM_ATOMIC(atomicMin, item, value < old ? value : old) \
  LANEWISE_SIM_ATOMIC(atomicMax, item, old < value ? value : old) \
  LANEWISE_SIM_ATOMIC(atomicAnd, item, (old & value))             \
  LANEWISE_SIM_ATOMIC(atomicOr, item, old | value)                \
  LANEWISE_SIM_ATOMIC(atomicXor, item, old ^ value)

#define LANEWISE_SIM_WORD_ATOMICS(item)             \
  LANEWISE_SIM_INTEGER_ATOMICS(item)                \
  LANEWISE_SIM_ATOMIC(atomicAdd, item, old + value) \
  LANEWISE_SIM_ATOMIC(atomicExch, item, value)      \
  LANEWISE_SIM_IN_SCOPES(LANEWISE_SIM_SWAP_NAMED, atomicCAS, item)

LANEWISE_SIM_WORD_ATOMICS(int)
LANEWISE_SIM_WORD_ATOMICS(unsigned)
LANEWISE_SIM_WORD_ATOMICS(unsigned long long)
LANEWISE_SIM_INTEGER_ATOMICS(long long)
LANEWISE_SIM_ATOMIC(atomicAdd, float, old + value)
LANEWISE_SIM_ATOMIC(atomicAdd, double, old + value)
LANEWISE_SIM_ATOMIC(atomicExch, float, value)
LANEWISE_SIM_ATOMIC(atomicSub, int, old - value)
LANEWISE_SIM_ATOMIC(atomicSub, unsigned, old - value)
LANEWISE_SIM_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
LANEWISE_SIM_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
LANEWISE_SIM_SWAP_NAMED(atomicCAS, unsigned short)

#undef LANEWISE_SIM_WORD_ATOMICS
#undef LANEWISE_SIM_INTEGER_ATOMICS
#undef LANEWISE_SIM_ATOMIC
#undef LANEWISE_SIM_IN_SCOPES
#undef LANEWISE_SIM_SWAP_NAMED
#undef LANEWISE_SIM_ATOMIC_NAMED
