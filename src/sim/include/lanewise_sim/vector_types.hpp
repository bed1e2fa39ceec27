// CUDA's vector types, with its alignments.
#pragma once

#define LANEWISE_SIM_VECTORS(name, item)                                                 \
  struct name##1 { item x; };                                                            \
  struct alignas(2 * sizeof(item)) name##2 { item x, y; };                               \
  struct name##3 { item x, y, z; };                                                      \
  struct alignas(sizeof(item) < 4 ? 4 * sizeof(item) : 16) name##4 { item x, y, z, w; }; \
  constexpr name##1 make_##name##1(item x) { return {x}; }                               \
  constexpr name##2 make_##name##2(item x, item y) { return {x, y}; }                    \
  constexpr name##3 make_##name##3(item x, item y, item z) { return {x, y, z}; }         \
  constexpr name##4 make_##name##4(item x, item y, item z, item w) { return {x, y, z, w}; }

LANEWISE_SIM_VECTORS(char, signed char)
LANEWISE_SIM_VECTORS(uchar, unsigned char)
LANEWISE_SIM_VECTORS(short, short)
LANEWISE_SIM_VECTORS(ushort, unsigned short)
LANEWISE_SIM_VECTORS(int, int)
LANEWISE_SIM_VECTORS(uint, unsigned)
LANEWISE_SIM_VECTORS(long, long)
LANEWISE_SIM_VECTORS(ulong, unsigned long)
LANEWISE_SIM_VECTORS(longlong, long long)
LANEWISE_SIM_VECTORS(ulonglong, unsigned long long)
LANEWISE_SIM_VECTORS(float, float)
LANEWISE_SIM_VECTORS(double, double)
#undef LANEWISE_SIM_VECTORS

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
