// f16 and bf16 in files.
#include <numeric>

#include "folder.hpp"

namespace lanewise::tests {
namespace {

using namespace std::string_literals;

class narrow_files : public in_folder {
 protected:
  std::string read(const std::string& name, const std::string& bytes, const io::read_options& options) {
    put(name, bytes);
    return loaded(name, options);
  }
};

TEST_F(narrow_files, give_back_every_value) {
  for (const dtype type : {dtype::f16, dtype::bf16}) {
    array items(context::cpu(), type, {65536});
    const auto bits = items.items<std::uint16_t>();
    std::iota(bits.begin(), bits.end(), 0);
    const int infinity = type == dtype::f16 ? 0x7c00 : 0x7f80;
    for (const char* name : {"a.npy", "a.txt"}) {
      io::output_file file(path(name));
      io::write_array(file, items);
      io::commit(std::array{&file});
      const array back = io::read_array(path(name), {.type = type}).items;
      ASSERT_EQ(back.type(), type);
      for (const int original : bits) {
        const int found = back.items<std::uint16_t>()[original];
        ASSERT_TRUE(original % 0x8000 > infinity ? found % 0x8000 > infinity : found == original) << name << original;
      }
    }
    EXPECT_TRUE(has(contents("a.npy").substr(0, 64), type == dtype::f16 ? "'<f2'" : "'<f4'"));
  }
}

TEST_F(narrow_files, text_is_rounded_and_printed_short) {
  EXPECT_EQ(read("a.txt", "0.1 2049 2051 65519 1e-9 6e-8 -0 -inf nan", {.type = dtype::f16}),
            "f16 (9,): 0.1 2048.0 2052.0 65504.0 0.0 6e-08 -0.0 -inf nan");
  EXPECT_EQ(read("a.txt", "0.1 754 3.14159 1e38", {.type = dtype::bf16}), "bf16 (4,): 0.1 752.0 3.14 1e+38");
  EXPECT_TRUE(has(read("a.txt", "65520", {.type = dtype::f16}), "does not fit f16, which holds numbers from -65504"));
  EXPECT_TRUE(has(read("a.txt", "3.4e38", {.type = dtype::bf16}), "does not fit bf16"));
}

TEST_F(narrow_files, npy_keeps_f16_for_those_who_take_it) {
  const std::string file = npy_start(">f2", "(1,)") + "\xC1\0"s;
  EXPECT_EQ(read("a.npy", file, {}), "f32 (1,): -2.5");
  EXPECT_EQ(read("a.npy", file, {.narrow_floats = true}), "f16 (1,): -2.5");
}

TEST_F(narrow_files, npy_gives_bf16_only_on_request) {
  const std::string floats = npy_start(">f4", "(2, 2)", true) + "\x3F\x80\x80\0\x3F\x81\x80\0\x40\0\0\0\x40\x40\0\0"s;
  EXPECT_EQ(read("a.npy", floats, {.type = dtype::bf16}), "bf16 (2, 2): 1.0 2.0 1.016 3.0");
  EXPECT_TRUE(has(io::read_array(path("a.npy"), {.type = dtype::bf16}).notes.at(0), "rounded to bf16"));
  const std::string raw = npy_start("<V2", "(1,)") + "\x20\xC0";
  EXPECT_EQ(read("a.npy", raw, {.type = dtype::bf16}), "bf16 (1,): -2.5");
  EXPECT_TRUE(has(read("a.npy", raw, {.narrow_floats = true}), "give --dtype bf16"));
  EXPECT_TRUE(has(read("a.npy", raw, {}), "astype('float32')"));
}

}  // namespace
}  // namespace lanewise::tests
