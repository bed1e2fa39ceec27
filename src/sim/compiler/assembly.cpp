#include "sim/compiler/assembly.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <utility>

#include "sim/compiler/control_flow.hpp"
#include "sim/module_table.hpp"

namespace lanewise::sim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t variable_gap = 256;

struct source {
  std::string path;  ///< As reports show it.
  bool borrowed = true;
  std::vector<std::string> lines{};
};

bool is_inside(const fs::path& file, const fs::path& folder) {
  return !folder.empty() &&
         fs::weakly_canonical(file).string().starts_with((fs::weakly_canonical(folder) / "").string());
}

source read_source(const std::string& path, const compilation& job) {
  if (path.empty() || is_inside(path, job.headers) || path.starts_with("/usr/include/") ||
      path.find("/include/c++/") != std::string::npos || path.find("/lib/gcc/") != std::string::npos) {
    return {path};
  }
  source file{is_inside(path, job.root) ? fs::relative(path, job.root).string() : path, false};
  std::ifstream text(path, std::ios::binary);
  for (std::string line; std::getline(text, line);) file.lines.push_back(line);
  return file;
}

/// Whether a function copies or moves its own class. The compiler writes those, at the line of the class.
bool is_copier(std::string_view name) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(std::string(name).c_str(), nullptr, nullptr, nullptr), std::free);
  if (plain == nullptr) return false;
  std::string_view text = plain.get();
  if (!text.ends_with(" const&)") && !text.ends_with("&&)")) return false;
  text.remove_suffix(text.ends_with("&&)") ? 3 : 8);
  // It is "X::X(X" or "X::operator=(X", and X may have brackets of its own.
  for (std::size_t open = text.find('('); open != std::string_view::npos; open = text.find('(', open + 1)) {
    const std::string_view type = text.substr(open + 1);
    if (type.size() + 2 >= open || !text.starts_with(type)) continue;
    const std::string_view member = text.substr(type.size() + 2, open - type.size() - 2);
    if (member == "operator=" || type.find(member) != std::string_view::npos) return true;
  }
  return false;
}

std::string as_string(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char letter : text) {
    if (letter >= ' ' && letter < 127 && letter != '"' && letter != '\\') {
      literal += static_cast<char>(letter);
    } else {
      literal += {'\\', static_cast<char>('0' + letter / 64), static_cast<char>('0' + letter / 8 % 8),
                  static_cast<char>('0' + letter % 8)};
    }
  }
  return literal + '"';
}

class adapter {
 public:
  adapter(std::string_view assembly, const compilation& job) : input_(assembly) {
    for (const std::string& path : input_.files) sources_.push_back(read_source(path, job));
    // A table of functions may reach a kernel by way of host code, so those count too.
    std::vector<std::string_view> roots;
    for (const auto& [name, entry] : input_.symbols) {
      if (entry.is_kernel || !entry.is_function) roots.push_back(name);
    }
    device_code_ = input_.reached_from(roots);
  }

  std::string run() {
    out_ << "\t.text\n.Lsim_code:\n";
    for (at_ = 0; at_ < input_.statements.size(); ++at_) {
      const statement& line = input_.statements[at_];
      if (line.is_label()) {
        label(line);
      } else if (line.is_instruction()) {
        instruction(line);
      } else {
        directive(line);
      }
    }
    out_ << "\t.text\n.Lsim_code_end:\n";
    write_tables();
    return out_.str();
  }

 private:
  const symbol* find(std::string_view name) const {
    const auto found = input_.symbols.find(name);
    return found == input_.symbols.end() ? nullptr : &found->second;
  }

  bool reaches_barrier(std::string_view function) const {
    return std::ranges::any_of(input_.reached_from({function}), [&](std::string_view name) {
      return std::ranges::any_of(find(name)->mentions, [](std::string_view other) {
        return other.find("block_barrier") != std::string_view::npos;
      });
    });
  }

  void copy(const statement& line) { out_ << line.text << '\n'; }
  void call(std::string_view hook) { out_ << "\tcall\tlanewise_sim_" << hook << "@PLT\n"; }

  void directive(const statement& line) {
    const symbol* subject = line.word == ".loc" ? nullptr : find(line.operand(0));
    if (line.word == ".loc") {
      std::string_view numbers = line.rest;
      place_.file = take_number(numbers);
      place_.line = take_number(numbers);
      place_.column = take_number(numbers);
      moved_ = true;
    } else if (line.word == ".section") {
      return section(line);
    } else if (line.word == ".align" && (line.rest == kernel_or_shared_mark || line.rest == constant_mark)) {
      out_ << "\t.align 256\n";
      return;
    } else if (line.word == ".weak" && subject != nullptr) {
      if (subject->is_function || subject->kind == memory_kind::shared) return;
    } else if (line.word == ".comm" && subject != nullptr) {
      return define_in_place(line, *subject);
    } else if (line.word == ".zero" && gap_follows_) {
      out_ << "\t.zero " << shared_gap << '\n';
      gap_follows_ = false;
    }
    copy(line);
  }

  /// All code goes to one section, in order, and no section stays in a group that the linker might drop.
  void section(const statement& line) {
    if (line.operand(0).starts_with(".text")) {
      out_ << "\t.text\n";
    } else if (line.rest.ends_with(",comdat")) {
      std::string kept(line.rest.substr(0, line.rest.rfind(',', line.rest.rfind(',') - 1)));
      out_ << "\t.section " << kept.erase(kept.find('G', kept.find('"')), 1) << '\n';
    } else {
      copy(line);
    }
  }

  /// A multiple of the alignment that is in force, so that the variable keeps it.
  static std::size_t gap_before(const symbol& variable, std::string_view alignment) {
    if (variable.kind == memory_kind::shared) return shared_gap;
    return variable.kind == memory_kind::constant ? variable_gap : std::max(variable_gap, take_number(alignment));
  }

  void define_in_place(const statement& line, const symbol& variable) {
    const std::size_t gap = gap_before(variable, line.operand(2));
    out_ << "\t.pushsection .bss\n\t.align " << (variable.kind == memory_kind::variable ? gap : variable_gap)
         << "\n\t.zero " << gap << '\n'
         << line.operand(0) << ":\n\t.zero " << variable.bytes + gap << "\n\t.popsection\n";
  }

  void label(const statement& line) {
    const symbol* subject = find(line.label());
    if (subject != nullptr && subject->is_variable()) {
      const statement& aligned = input_.statements[at_ - 3];  // `.type` and `.size` come between.
      out_ << "\t.zero " << gap_before(*subject, aligned.word == ".align" ? aligned.rest : "") << '\n';
      gap_follows_ = subject->kind == memory_kind::shared;
    }
    copy(line);
    if (subject != nullptr && subject->is_function) {
      borrowed_ = sources_.at(subject->file).borrowed || is_copier(line.label());
      counts_branches_ = !borrowed_ && device_code_.contains(line.label());
      entering_ = subject->is_kernel;
      may_skip_barrier_ = entering_ || (counts_branches_ && reaches_barrier(line.label()));
      row_flags_ = code_row::starts_function;
    }
  }

  /// Whether the branch that starts here ends with a `return` statement.
  bool is_return() const {
    const auto exit = flow_.leaves_function(at_);
    if (!exit) return false;
    if (exit->does_nothing_else) return true;
    std::string_view numbers = exit->last_position;
    const std::vector<std::string>& lines = sources_.at(numbers.empty() ? place_.file : take_number(numbers)).lines;
    const std::size_t index = (numbers.empty() ? place_.line : take_number(numbers)) - 1;
    return index < lines.size() && lines[index].find("return") < lines[index].find("//");
  }

  void start_branch() {
    row_flags_ |= code_row::starts_branch;
    add_row();
    call(std::exchange(entering_, false) ? "kernel_entry" : "branch");
  }

  // Lanes meet again by going in the order of the code. So a loop that goes back from several places must do so by way
  // of one at its end, or the lanes that left it early would start the next round alone.
  void jump_back(const statement& line) {
    if (flow_.loops_idly(at_)) start_branch();  // Or the simulator would never get its turn back.
    const std::vector<std::size_t>& jumps = flow_.jumps_back_to(line.rest);
    if (jumps.size() < 2) return copy(line);
    out_ << '\t' << line.word << ' ' << line.rest << "_again\n";
    if (at_ != jumps.back()) return;
    out_ << "\tjmp " << line.rest << "_done\n" << line.rest << "_again:\n";
    const std::uint32_t line_number = std::exchange(place_.line, 0);
    start_branch();
    place_.line = line_number;
    out_ << "\tjmp " << line.rest << '\n' << line.rest << "_done:\n";
  }

  void instruction(const statement& line) {
    const std::string_view callee = line.word == "call" ? line.rest.substr(0, line.rest.find('@')) : "";
    if (callee == branch_hook) {
      if (!counts_branches_ && !entering_) return;
      if (!moved_ && !entering_) place_.line = 0;
      const bool returns = may_skip_barrier_ && moved_ && is_return();
      start_branch();
      if (returns) call("return");
      return;
    }
    if (counts_branches_ && flow_.jumps_back(at_)) return jump_back(line);
    if (row_flags_ != 0 || (moved_ && !borrowed_)) add_row();

    for (const std::string_view prefix : {"__tsan_", "__ubsan_handle_"}) {
      if (callee.starts_with(prefix)) return call(callee.substr(prefix.size()));
    }
    if (callee == "memcpy" || callee == "memmove") return call("memmove");
    if (callee == "memset") return call("memset");
    copy(line);
  }

  void add_row() {
    // Code that was inlined from a borrowed file stays with the line before it.
    if (!sources_.at(place_.file).borrowed) shown_ = place_;
    out_ << ".Lsim_row" << row_count_ << ":\n";
    rows_ << "\t.long .Lsim_row" << row_count_++ << "-.Lsim_code," << shown_.line << "\n\t.short " << shown_.column
          << ',' << shown_.file << "\n\t.long " << (row_flags_ | (borrowed_ ? code_row::borrowed : 0)) << '\n';
    row_flags_ = 0;
    moved_ = false;
  }

  /// Puts it among the constants and returns its label.
  std::string constant(std::string_view directive, const std::string& contents) {
    const std::string name = ".Lsim_constant" + std::to_string(constant_count_++);
    out_ << "\t.pushsection .rodata\n\t.align 4\n"
         << name << ":\n\t" << directive << ' ' << contents << "\n\t.popsection\n";
    return name;
  }

  void write_tables() {
    std::ostringstream files, variables, kernels;
    for (const source& file : sources_) {
      std::string text;
      for (const std::string& line : file.lines) text += line + '\n';
      files << "\t.quad " << constant(".string", as_string(file.path)) << ',' << constant(".string", as_string(text))
            << ',' << text.size() << '\n';
    }
    std::unordered_map<std::string_view, std::size_t> numbers;
    for (const std::string_view name : input_.order) {
      const symbol& entry = *find(name);
      if (!entry.is_variable() || entry.bytes == 0) continue;
      numbers.emplace(name, numbers.size());
      variables << "\t.quad " << name << ',' << entry.bytes << ',' << constant(".string", as_string(name)) << ','
                << static_cast<int>(entry.kind) << '\n';
    }
    int kernel_count = 0;
    for (const std::string_view name : input_.order) {
      if (!find(name)->is_kernel) continue;
      std::vector<std::size_t> used;
      for (const std::string_view other : input_.reached_from({name})) {
        if (numbers.contains(other)) used.push_back(numbers[other]);
      }
      std::ranges::sort(used);
      std::string list;
      for (const std::size_t number : used) list += std::to_string(number) + ',';
      kernels << "\t.quad " << name << ',' << constant(".string", as_string(name)) << ','
              << constant(".long", list + '0') << ',' << used.size() << '\n';
      ++kernel_count;
    }
    out_ << "\t.section .rodata\n\t.align 4\n.Lsim_rows:\n"
         << rows_.str() << "\t.section .data.rel.ro.lanewise_sim,\"aw\"\n\t.align 8\n.Lsim_files:\n"
         << files.str() << ".Lsim_variables:\n"
         << variables.str() << ".Lsim_kernels:\n"
         << kernels.str() << "lanewise_sim_module:\n\t.quad .Lsim_code,.Lsim_code_end,.Lsim_rows," << row_count_
         << ",.Lsim_files,.Lsim_variables," << numbers.size() << ",.Lsim_kernels," << kernel_count << '\n';
  }

  const listing input_;
  const control_flow flow_{input_.statements};
  std::vector<source> sources_;
  std::unordered_set<std::string_view> device_code_;
  std::ostringstream out_, rows_;
  std::size_t at_ = 0;
  int row_count_ = 0;
  int constant_count_ = 0;

  code_row place_{}, shown_{};
  bool moved_ = false;  ///< There has been a `.loc` since the last row.
  std::uint32_t row_flags_ = 0;
  bool gap_follows_ = false;

  // Of the function at hand.
  bool borrowed_ = false;
  bool counts_branches_ = false;
  bool may_skip_barrier_ = false;
  bool entering_ = false;
};

}  // namespace

std::string adapt_assembly(std::string_view assembly, const compilation& job) { return adapter(assembly, job).run(); }

}  // namespace lanewise::sim
