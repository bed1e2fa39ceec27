// The build's way to compile.hpp.
#include <cstdio>
#include <exception>

#include "sim/compiler/compile.hpp"

int main(int count, char** words) {
  if (count < 6) {
    std::fputs("usage: lanewise-sim-compile COMPILER HEADERS SOURCE OBJECT ROOT [FLAG...]\n", stderr);
    return 2;
  }
  try {
    return lanewise::sim::compile({words[1], words[2], words[3], words[4], words[5], {words + 6, words + count}}) ? 0
                                                                                                                  : 1;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "lanewise-sim-compile: %s\n", failure.what());
    return 1;
  }
}
