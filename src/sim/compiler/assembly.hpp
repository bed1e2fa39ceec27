// Adapts g++'s instrumented x86-64 assembly to the simulator:
// - The sanitizers' hooks get names of our own, so that a program can use the real sanitizers too.
// - Functions become local, or the linker would merge watched and unwatched copies of the inline ones.
// - Variables get gaps between them.
// - The tables of module_table.hpp are added.
#pragma once

#include <string>
#include <string_view>

#include "sim/compiler/compile.hpp"

namespace lanewise::sim {

std::string adapt_assembly(std::string_view assembly, const compilation& job);

}  // namespace lanewise::sim
