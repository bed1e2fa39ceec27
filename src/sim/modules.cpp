#include "sim/modules.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

namespace lanewise::sim {
namespace {

std::vector<const module_table*>& registered() {
  static auto& tables = *new std::vector<const module_table*>;  // Never destroyed: exit handlers may launch.
  return tables;
}

}  // namespace

bool register_module(const module_table& table) noexcept {
  registered().push_back(&table);
  return true;
}

std::span<const module_table* const> modules() { return registered(); }

code_place place_of(const void* return_address) {
  const auto* address = static_cast<const std::byte*>(return_address);
  for (const module_table* module : modules()) {
    if (address <= module->code || address > module->code_end) continue;
    const std::span rows(module->rows, module->row_count);
    const auto after = std::ranges::upper_bound(rows, address - 1 - module->code, {}, &code_row::offset);
    if (after != rows.begin()) return {module, &after[-1]};
  }
  return {};
}

source_line line_in(report& results, const file_entry& file, int line) {
  const auto index = std::ranges::find(results.files, file.path, &source_file::path) - results.files.begin();
  if (index == std::ssize(results.files)) results.files.push_back({file.path, {file.text, file.size}});
  return {static_cast<int>(index), line};
}

std::string signature_of(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;  // "f" alone would come back as "float".
  const std::unique_ptr<char, decltype(&std::free)> plain(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                          std::free);
  std::string text = plain != nullptr ? plain.get() : symbol;
  for (const std::string_view noise : {"(anonymous namespace)::", "on_sim::"}) {
    for (std::size_t at = 0; (at = text.find(noise, at)) != std::string::npos;) text.erase(at, noise.size());
  }
  return text;
}

std::string short_name_of(const char* symbol) {
  std::string name;
  int depth = 0;
  for (const char letter : signature_of(symbol)) {
    if (letter == '<' || letter == '(' || letter == '[') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ')' || letter == ']') --depth;
  }
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace lanewise::sim
