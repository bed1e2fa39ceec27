#include <algorithm>
#include <cmath>
#include <numeric>

#include "folder.hpp"
#include "runtime/narrow.hpp"

namespace lanewise::tests {
namespace {

using namespace std::string_literals;

class npy : public in_folder {
 protected:
  std::string read(const std::string& bytes, const io::read_options& options = {}) {
    put("a.npy", bytes);
    return loaded("a.npy", options);
  }

  std::string gzipped(std::string_view bytes) {
    io::output_file file(path("packed.gz"));
    file.write(bytes);
    io::commit(std::array{&file});
    return contents("packed.gz");
  }
};

TEST_F(npy, reads_each_version_and_byte_order) {
  for (const char version : {1, 2, 3}) {
    EXPECT_EQ(read(npy_start("<i2", "(2,)", false, version) + "\x01\x02\xFE\xFF"), "i16 (2,): 513 -2");
    EXPECT_EQ(read(npy_start(">i2", "(2,)", false, version) + "\x01\x02\xFF\xFE"), "i16 (2,): 258 -2");
  }
  EXPECT_EQ(read(npy_start(">f4", "(1,)") + "\x3F\xC0\0\0"s), "f32 (1,): 1.5");
  EXPECT_EQ(read(npy_start(">u8", "(1,)") + "\x80\0\0\0\0\0\0\x01"s), "u64 (1,): 9223372036854775809");
  EXPECT_EQ(read(npy_start(">f2", "(1,)") + "\xC1\0"s), "f32 (1,): -2.5");
}

TEST_F(npy, reads_odd_shapes_and_booleans) {
  EXPECT_EQ(read(npy_start("|u1", "()") + "\x07"), "u8 (): 7");
  EXPECT_EQ(read(npy_start("<f4", "(2, 0, 3)", true)), "f32 (2, 0, 3):");
  EXPECT_EQ(read(npy_start("|b1", "(1L, 3L)") + "\x01\0\xFF"s), "u8 (1, 3): 1 0 1");
  EXPECT_EQ(read(npy_start("|u1", "(2, 2)") + "\x01\x02\x03\x04", {.column = "1"}), "u8 (2,): 2 4");
  EXPECT_TRUE(has(read(npy_start("|u1", "(2, 2)") + "abcd", {.column = "2"}), "no column '2'"));
}

TEST_F(npy, widens_every_half_exactly) {
  std::string bytes = npy_start("<f2", "(65536,)");
  for (int bits = 0; bits < 65536; ++bits) bytes += {static_cast<char>(bits), static_cast<char>(bits >> 8)};
  const array items = io::read_array(put("a.npy", bytes)).items;
  for (int bits = 0; bits < 65536; ++bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const float found = items.items<float>()[bits];
    ASSERT_EQ(std::signbit(found), bits >= 32768) << bits;
    if (exponent == 31) {
      ASSERT_TRUE(fraction == 0 ? std::isinf(found) : std::isnan(found)) << bits;
    } else {
      ASSERT_EQ(std::abs(found), std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25)) << bits;
    }
  }
}

TEST_F(npy, turns_fortran_order_into_c_order) {
  // Small; more lines than one batch; lines longer than the buffer.
  for (const shape& extents : {shape{2, 3, 4}, shape{3, 70, 90}, shape{2'100'001, 1, 2}}) {
    std::vector<std::uint32_t> stored(extents[0] * extents[1] * extents[2]);
    std::iota(stored.begin(), stored.end(), 0);
    std::string bytes = npy_start("<u4", io::shape_text(extents), true);
    bytes.append(reinterpret_cast<const char*>(stored.data()), stored.size() * 4);
    const array items = io::read_array(put("a.npy", bytes)).items;
    ASSERT_EQ(items.extents(), extents);
    std::int64_t index = 0;
    for (const std::uint32_t item : items.items<std::uint32_t>()) {
      const std::int64_t row = index / extents[2];
      ASSERT_EQ(item, row / extents[1] + extents[0] * (row % extents[1] + extents[1] * (index % extents[2])));
      ++index;
    }
  }
}

TEST_F(npy, refuses_other_types_by_name) {
  EXPECT_TRUE(has(read(npy_start("<c8", "(0,)")), "complex numbers"));
  EXPECT_TRUE(has(read(npy_start("|O", "(1,)")), "Python objects"));
  EXPECT_TRUE(has(read(npy_start("<U3", "(0,)")), "strings"));
  EXPECT_TRUE(has(read(npy_start("<M8[s]", "(0,)")), "dates"));
  EXPECT_TRUE(has(read(npy_start("<f16", "(0,)")), "'<f16'"));
  std::string record = npy_start("x", "(0,)");
  EXPECT_TRUE(has(read(record.replace(record.find("'x'"), 3, "[()")), "record array"));
}

TEST_F(npy, refuses_a_file_cut_at_any_byte) {
  const std::string whole = npy_start("<i2", "(3,)") + "aabbcc";
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_TRUE(has(read(whole.substr(0, size)), "truncated"));
    EXPECT_TRUE(has(read(gzipped(whole.substr(0, size))), "truncated"));
  }
  const std::string packed = gzipped(whole);
  EXPECT_EQ(read(packed), "i16 (3,): 24929 25186 25443");
  for (std::size_t size = 2; size < packed.size(); ++size) EXPECT_TRUE(has(read(packed.substr(0, size)), "truncated"));
}

TEST_F(npy, refuses_false_claims_before_allocating) {
  const std::string huge = npy_start("<f8", "(1000000000000000,)") + "12345678";
  EXPECT_TRUE(has(read(huge), "8000000000000000 bytes, but 8 follow"));
  EXPECT_TRUE(has(read(gzipped(huge)), "8000000000000000 bytes, but at most"));
  EXPECT_TRUE(has(read(npy_start("<f8", "(4294967296, 4294967296)")), "past the limit"));
  EXPECT_TRUE(has(read(npy_start("<f8", "(-1,)")), "damaged"));
  EXPECT_TRUE(has(read(npy_start("|u1", "(1,1,1,1,1,1,1,1,1)") + "a"), "9 dimensions"));
  EXPECT_TRUE(has(read(npy_start("|u1", "(1,)") + "ab"), "extra data"));
  EXPECT_TRUE(has(read(npy_start("|u1", "(1,)", false, 4) + "a"), "version 4"));
  EXPECT_TRUE(has(read("1 2 3\n"), "does not begin as a .npy file"));
}

TEST_F(npy, notices_a_wrong_gzip_checksum) {
  std::string packed = gzipped(npy_start("|u1", "(1000000,)") + std::string(1'000'000, 'a'));
  packed[packed.size() - 6] ^= 1;
  EXPECT_TRUE(has(read(packed), "damaged"));
}

TEST_F(npy, writes_the_bytes_that_numpy_does) {
  put("a.txt", "1 2 3\n4 5 6\n");
  io::output_file file(path("a.npy"));
  io::write_array(file, io::read_array(path("a.txt"), {.type = dtype::u8}).items);
  io::commit(std::array{&file});
  EXPECT_EQ(contents("a.npy"), "\x93NUMPY\x01\0\x76\0{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }"s +
                                   std::string(58, ' ') + "\n\x01\x02\x03\x04\x05\x06");
}

TEST_F(npy, every_format_gives_back_every_type) {
  for (const dtype type : detail::every_dtype) {
    array items(context::cpu(), type, {500, 3});
    std::uint64_t state = 1;
    for (std::byte& bits : items.bytes()) bits = std::byte((state = state * 6364136223846793005 + 1) >> 56);
    for (const char* name : {"a.npy", "a.npy.gz", "a.csv", "a.tsv", "a.txt.gz"}) {
      io::output_file file(path(name));
      io::write_array(file, items);
      io::commit(std::array{&file});
      EXPECT_EQ(loaded(name, {.type = type}), spelled(items)) << name;
    }
  }
}

}  // namespace
}  // namespace lanewise::tests
