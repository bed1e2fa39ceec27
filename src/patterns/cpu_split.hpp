// One stable pass that splits items by a digit of their keys, for partition and sort on the CPU. Each thread counts its
// share of the keys, the counts give it a place of its own for every digit, and it moves its share there.
#pragma once

#include "patterns/cpu_scatter.hpp"
#include "patterns/cpu_threads.hpp"
#include "patterns/source.hpp"

namespace lanewise::patterns {

class splitter {
 public:
  /// A reference to a function `(const void* keys, int count, digit* digits)`, which gets a block at a time.
  class digit_finder {
   public:
    template <class Function>
    explicit digit_finder(const Function* function)
        : function_(function), call_([](const void* erased, const void* keys, int count, digit* digits) {
            (*static_cast<const Function*>(erased))(keys, count, digits);
          }) {}

    void operator()(const void* keys, int count, digit* digits) const { call_(function_, keys, count, digits); }

   private:
    const void* function_;
    void (*call_)(const void*, const void*, int, digit*);
  };

  struct pass {
    columns<const void> from;
    columns<void> to;
    std::int64_t first;
    std::int64_t end;
    int fanout;
    digit_finder find_digits;
    std::int64_t* offsets;  ///< Gets where each digit starts.
    int field_start = -1;   ///< If the digit is just some bits of the key, the lowest of them.
  };

  static constexpr int block_items = 512;

  /// Takes the scratch for passes over at most `size` items, with at most `fanout` digits.
  splitter(detail::call& run, std::int64_t size, int key_bytes, int value_bytes, int threads, int fanout);

  /// Cuts the items into `shares`, one for each thread, which use the scratch of workers from `first_worker` on.
  void split(const pass& step, int shares, int first_worker) const;

 private:
  template <class Function>
  void for_each_block(const pass& step, Function function) const;
  void count(const pass& step, std::int64_t worker) const;
  int buffer_lines(const pass& step) const;
  void move(const pass& step, std::int64_t worker) const;

  int key_bytes_;
  int value_bytes_;
  int column_count_;
  bool streaming_;
  per_worker<std::int64_t> starts_;
  per_worker<std::int64_t> cursors_;
  per_worker<std::uint64_t> tickets_;
  int buffer_bytes_;  ///< For each column.
  per_worker<std::byte> buffers_;
};

}  // namespace lanewise::patterns
