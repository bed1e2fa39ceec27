// The tables that compiler/assembly.cpp adds to each object. With them a stripped program can still name its lines and
// variables, and show its source.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/memory.hpp"

namespace lanewise::sim {

/// The code from `offset` up to the next row's.
struct code_row {
  static constexpr std::uint8_t starts_function = 1;
  static constexpr std::uint8_t starts_branch = 2;  ///< A basic block.
  static constexpr std::uint8_t borrowed = 4;       ///< Not the user's: what it does is reported at its caller.

  std::uint32_t offset;
  std::uint32_t line;  ///< Zero where branches only join.
  std::uint16_t column;
  std::uint16_t file;
  std::uint32_t flags;
};

struct file_entry {
  const char* path;
  const char* text;
  std::uint64_t size;
};

struct variable_entry {
  std::byte* start;
  std::uint64_t bytes;
  const char* symbol;
  std::uint64_t kind;  ///< A memory_kind.
};

struct kernel_entry {
  const std::byte* code;
  const char* symbol;
  const std::uint32_t* variables;  ///< Those that it names, itself or through the functions that it names.
  std::uint64_t variable_count;
};

/// Unused bytes on each side of a `__shared__` variable, so that a near miss does not land in the next.
inline constexpr std::size_t shared_gap = 4096;

struct module_table {
  const std::byte* code;
  const std::byte* code_end;
  const code_row* rows;
  std::uint64_t row_count;
  const file_entry* files;
  const variable_entry* variables;
  std::uint64_t variable_count;
  const kernel_entry* kernels;  ///< In the order of their code.
  std::uint64_t kernel_count;
};

}  // namespace lanewise::sim
