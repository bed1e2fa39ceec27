#include "io/matrix_market.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "folder.hpp"

namespace lanewise::tests {
namespace {

using namespace std::string_literals;

const std::string banner = "%%MatrixMarket matrix ";
const std::string general = banner + "coordinate real general\n";
const io::read_options with_complex{.complex_numbers = true};

class matrix_market : public in_folder {
 protected:
  using examples = std::initializer_list<std::pair<std::string, std::string>>;

  std::string read(std::string_view bytes) {
    put("a.mtx", bytes);
    return loaded("a.mtx", with_complex);
  }

  io::matrix_file parsed(std::string_view bytes) {
    io::input_file file(put("a.mtx", bytes));
    return io::read_matrix_market(file);
  }

  void expect_read(examples all) {
    for (const auto& [text, wanted] : all) EXPECT_EQ(read(banner + text), wanted) << text;
  }

  void expect_refused(examples all) {
    for (const auto& [text, wanted] : all) EXPECT_TRUE(has(read(text), "a.mtx" + wanted)) << text;
  }

  template <class Matrix>
  void write(const std::string& name, const Matrix& matrix) {
    io::output_file file(path(name));
    io::write_matrix_market(file, matrix);
    io::commit(std::array{&file});
  }
};

TEST_F(matrix_market, reads_one_matrix_however_it_was_saved) {
  for (const std::string& saved : {
           general + "2 3 3\n1 1 1.5\n2 3 -200\n1 2 0.25\n",
           general + "2 3 3\n1 1 1.5\n2 3 -200\n1 2 .25",
           general + "2 3 5\n2 3 -150\n1 2 0.25\n1 1 1.5\n2 3 -50\n2 1 0\n",
           general + "%\n% 9 9 9\n\n2 3 3\n\n% stray\n1 1 1.5 % why\n  % more\n2 3 -200\n# other\n1 2 0.25\n\n%\n",
           general + "  2\t3   3 \n\t1\t1\t1.5\t\n 2  3  -200.  \n01 002 0.25\n",
           general + "+2 +3 +3\n+1 +1 +1.5D0\n2 3 -2.0d+02\n1 2 +2.5E-1\n",
           general + "2.0 3.0 3.0\n1.0 1.0 1.5\n2.000e+00 3.000e+00 -2.000e+02\n1 2 0.25\n",
           "%%MATRIXMARKET Matrix COORDINATE Double General\r\n2 3 3\r\n1 1 1.5\r\n2 3 -200\r\n1 2 0.25\r\n"s,
           "\xEF\xBB\xBF%%matrixmarket matrix coordinate real general\r2 3 3\r1 1 1.5\r2 3 -200\r1 2 0.25\r"s,
           "\n% made by hand\n%MatrixMarket  matrix\tcoordinate real general \n2 3 3\n1 1 1.5\n2 3 -200\n1 2 0.25\n"s,
           banner + "coordinate\u00A0real general\n2 3 3\n1\u00A01 1.5\n2 3 -200\n1 2 0.25\n",
           banner + "array real general\n2 3\n1.5\n0\n0.25\n0\n0\n-200\n",
       }) {
    EXPECT_EQ(read(saved), "f64 (2, 3): 1.5 0.25 0.0 0.0 0.0 -200.0") << saved;
    put("b.txt", saved);
    EXPECT_EQ(loaded("b.txt"), "f64 (2, 3): 1.5 0.25 0.0 0.0 0.0 -200.0") << saved;
  }
}

TEST_F(matrix_market, fills_in_the_other_triangle) {
  expect_read({
      {"coordinate real symmetric\n2 2 2\n1 1 3\n2 1 5\n", "f64 (2, 2): 3.0 5.0 5.0 0.0"},
      {"coordinate real symmetric\n2 2 2\n1 1 3\n1 2 5\n", "f64 (2, 2): 3.0 5.0 5.0 0.0"},
      {"coordinate real symmetric\n2 2 2\n2 1 2\n2 1 3\n", "f64 (2, 2): 0.0 5.0 5.0 0.0"},
      {"coordinate pattern symmetric\n3 3 3\n2 1\n2 2\n2 3\n", "f64 (3, 3): 0.0 1.0 0.0 1.0 1.0 1.0 0.0 1.0 0.0"},
      {"coordinate integer skew-symmetric\n2 2 2\n2 1 5\n1 1 0\n", "f64 (2, 2): 0.0 -5.0 5.0 0.0"},
      {"coordinate integer skew-symmetric\n2 2 1\n1 2 5\n", "f64 (2, 2): 0.0 5.0 -5.0 0.0"},
      {"coordinate real hermitian\n2 2 1\n2 1 4\n", "f64 (2, 2): 0.0 4.0 4.0 0.0"},
      {"coordinate complex symmetric\n2 2 1\n2 1 1 2\n", "c128 (2, 2): 0.0+0.0j 1.0+2.0j 1.0+2.0j 0.0+0.0j"},
      {"coordinate complex skew-symmetric\n2 2 1\n2 1 1 2\n", "c128 (2, 2): 0.0+0.0j -1.0-2.0j 1.0+2.0j 0.0+0.0j"},
      {"coordinate complex Hermitian\n2 2 2\n2 1 1 2\n2 2 3 0\n", "c128 (2, 2): 0.0+0.0j 1.0-2.0j 1.0+2.0j 3.0+0.0j"},
      {"array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", "f64 (3, 3): 1.0 2.0 3.0 2.0 4.0 5.0 3.0 5.0 6.0"},
      {"array real skew-symmetric\n3 3\n1\n2\n3\n", "f64 (3, 3): 0.0 -1.0 -2.0 1.0 0.0 -3.0 2.0 3.0 0.0"},
      {"array real skew-symmetric\n1 1\n", "f64 (1,): 0.0"},
      {"array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", "c128 (2, 2): 1.0+0.0j 2.0-3.0j 2.0+3.0j 4.0+0.0j"},
  });
}

TEST_F(matrix_market, reads_vectors_empty_matrices_and_odd_values) {
  expect_read({
      {"array real general\n4 1\nnan\n-Inf\n-0\n1e-999\n", "f64 (4,): nan -inf -0.0 0.0"},
      {"array unsigned-integer general\n1 2\n7\n8.0\n", "f64 (2,): 7.0 8.0"},
      {"coordinate real general\n3 1 1\n2 1 5\n", "f64 (3,): 0.0 5.0 0.0"},
      {"coordinate pattern general\n2 1 2\n2 1\n2 1\n", "f64 (2,): 0.0 2.0"},
      {"coordinate real general\n0 0 0\n", "f64 (0, 0):"},
      {"array real general\n0 3\n", "f64 (0, 3):"},
  });
  EXPECT_EQ(read("%%MatrixMarket vector coordinate real general\n3 1\n2 5\n"), "f64 (3,): 0.0 5.0 0.0");
  put("a.mtx", banner + "array real general\n2 2\n1\n2\n3\n4\n");
  EXPECT_EQ(loaded("a.mtx", {.column = "1"}), "f64 (2,): 3.0 4.0");
}

TEST_F(matrix_market, widens_its_indices_only_where_it_must) {
  EXPECT_EQ(spelled(parsed(general + "2147483647 1 1\n2147483647 1 1\n").entries.row_indices), "i32 (1,): 2147483646");
  EXPECT_EQ(spelled(parsed(general + "1 5000000000 1\n1 5000000000 1\n").entries.column_indices),
            "i64 (1,): 4999999999");
}

TEST_F(matrix_market, says_what_it_keeps_in_doubt) {
  EXPECT_TRUE(
      has(parsed(banner + "coordinate complex hermitian\n1 1 1\n1 1 2 1e-20\n").notes.at(0), "not real on line 3"));
  EXPECT_TRUE(has(parsed(banner + "array integer general\n1 1\n9007199254740993\n").notes.at(0), "past 2^53"));
  EXPECT_TRUE(has(parsed(general + "1 1 1\n1 1 1.2").notes.at(0), "its last number is cut short"));
  EXPECT_TRUE(parsed(banner + "array integer general\n1 1\n9007199254740991\n").notes.empty());
}

TEST_F(matrix_market, refuses_an_index_out_of_range_with_the_line_and_the_sizes) {
  expect_refused({
      {general + "2 3 2\n1 1 1\n\n3 1 1\n", ":5: row 3 is out of range: the matrix is 2 x 3, so rows run from 1 to 2"},
      {general + "2 3 1\r\n1 4 1\r\n", ":3: column 4 is out of range: the matrix is 2 x 3"},
      {general + "2 3 1\n0 1 1\n", ":3: row 0 is out of range"},
      {general + "2 3 1\n1 -1 1\n", ":3: column -1 is out of range"},
      {general + "2 3 1\n4294967297 1 1\n", ":3: row 4294967297 is out of range"},
      {general + "2 3 1\n18446744073709551617 1 1\n", ":3: row 18446744073709551617 is out of range"},
      {general + "2 3 1\n1.5 1 1\n", ":3: '1.5' is not a row index"},
  });
}

TEST_F(matrix_market, refuses_a_wrong_count_with_both_counts) {
  expect_refused({
      {general + "3 3 5\n1 1 1\n", ":2: the header promises 5 entries of a 3 x 3 matrix, but the file has 1;"},
      {general + "3 3 2\n1 1 1.0000\n", ":2: the header promises 2 entries of a 3 x 3 matrix, but the file has 1;"},
      {general + "3 3 1\n1 1 1\n%\n2 2 1\n3 3 1\n",
       ":5: the header promises 1 entry of a 3 x 3 matrix, but the file has 3;"},
      {banner + "array real symmetric\n2 2\n1\n2\n2\n3\n",
       ":6: the header promises 3 entries of a 2 x 2 matrix, but the file has 4;"},
      {general + "9 9 70000000000000000\n1 1 1\n", ":2: the header promises 70000000000000000 entries"},
      {banner + "array real general\n99999999 99999999\n1\n", ":2: the header promises 9999999800000001 entries"},
      {banner + "array real general\n9999999999 9999999999\n1\n", ":2: an array of 9999999999 x 9999999999 is past"},
      {general + "9999999999 9999999999 0\n", ": 9999999999 x 9999999999 is past the limit"},
      {general + "99999999 99999999 0\n", ": out of memory"},
  });
}

TEST_F(matrix_market, refuses_a_file_cut_before_its_last_number) {
  const std::string whole = banner + "coordinate complex general\n% about\n2 2 2\n1 1 1.5 2\n2 2 -1e3 4";
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_TRUE(has(read(whole.substr(0, size)), "a.mtx:")) << size;
  EXPECT_TRUE(has(read(whole.substr(0, whole.size() - 2)), "a.mtx:5: is truncated: it ends inside entry 2 of 2"));
}

TEST_F(matrix_market, refuses_what_contradicts_the_banner) {
  expect_refused({
      {"2 2 1\n1 1 1\n", ":1: has '2 2 1' where a Matrix Market file has its banner"},
      {banner + "coordinate real\n1 1 0\n", ":1: the banner has nothing for its symmetry"},
      {banner + "sparse real general\n1 1 0\n", ":1: the banner has 'sparse' for its format"},
      {banner + "array pattern general\n1 1\n", ":1: the banner has 'array' with 'pattern'"},
      {general + "2 2\n1 1 1\n", ":2: has '2 2' for its sizes"},
      {general + "2 -2 0\n", ":2: has '2 -2 0' for its sizes"},
      {banner + "coordinate real symmetric\n2 3 0\n", ":2: the matrix is 2 x 3, but only a square one"},
      {general + "2 2 2\n1 1\n2 2 1\n", ":3: has too few numbers; each line needs 'row column value'"},
      {general + "2 2 1\n1 1 1 2\n", ":3: '2' is one number too many"},
      {banner + "coordinate pattern general\n2 2 1\n1 1 7\n", ":3: '7' is one number too many"},
      {general + "2 2 1\n1 1 1,500\n", ":3: '1,500' is not a number"},
      {general + "2 2 1\n1 1 1e999\n", ":3: '1e999' is not a number that f64 holds"},
      {general + "2 2 1\n1 1 2D\n", ":3: '2D' is not a number"},
      {banner + "coordinate integer general\n2 2 1\n1 1 7.5\n", ":3: 7.5 is not an integer"},
      {banner + "coordinate real skew-symmetric\n2 2 1\n2 2 1\n", ":3: entry (2, 2) is not zero"},
      {banner + "coordinate real symmetric\n3 3 3\n1 3 1\n1 2 5\n2 1 5\n", ":4: has both (1, 2) and (2, 1)"},
  });
  put("a.mtx", banner + "array complex general\n1 1\n1 2\n");
  EXPECT_TRUE(has(loaded("a.mtx"), "holds complex numbers, which this command does not take"));
}

TEST_F(matrix_market, names_the_archives_that_collections_ship) {
  std::string archive(1024, '\0');
  expect_refused({{archive.replace(257, 5, "ustar"), ": is a tar archive; unpack it"},
                  {"BZh91AY&SY\0"s, ": is compressed with bzip2"},
                  {"MATLAB 5.0 MAT-file\0"s, ": is a MATLAB file"}});
}

TEST_F(matrix_market, writes_what_reads_back_bit_for_bit) {
  constexpr std::int64_t count = 2000;
  auto random = [state = std::uint64_t{1}]() mutable { return state *= 0x9E3779B97F4A7C15; };
  for (const dtype type : {dtype::f32, dtype::f64, dtype::c64, dtype::c128}) {
    const auto room = [](dtype each) { return array(context::cpu(), each, {count}); };
    io::matrix_entries entries{count, 7, room(dtype::i32), room(dtype::i32), room(type)};
    const auto any_number = [&] {
      const double number = type == dtype::f32 || type == dtype::c64
                                ? std::bit_cast<float>(static_cast<std::uint32_t>(random() >> 32))
                                : std::bit_cast<double>(random());
      return std::isnan(number) ? -0.0 : number;
    };
    for (std::int32_t index = 0; index < count; ++index) {
      entries.row_indices.items<std::int32_t>()[index] = count - 1 - index;
      entries.column_indices.items<std::int32_t>()[index] = index % 7;
      io::set_value(entries.values, index, {index == 0 ? -0.0 : index == 1 ? INFINITY : any_number(), any_number()});
    }
    write("listed.mtx.gz", entries);
    write("dense.mtx", entries.values);
    io::input_file file(path("listed.mtx.gz"));
    const io::matrix_entries listed = io::read_matrix_market(file).entries;
    const array dense = io::read_array(path("dense.mtx"), with_complex).items;
    EXPECT_EQ(std::pair(listed.rows, listed.columns), std::pair(count, std::int64_t{7}));
    EXPECT_EQ(spelled(listed.row_indices), spelled(entries.row_indices));
    EXPECT_EQ(spelled(listed.column_indices), spelled(entries.column_indices));
    const auto bits = [](const array& items, std::int64_t index) {
      return std::bit_cast<std::array<std::uint64_t, 2>>(io::value_at(items, index));
    };
    for (std::int64_t index = 0; index < count; ++index) {
      ASSERT_EQ(bits(listed.values, index), bits(entries.values, index));
      ASSERT_EQ(bits(dense, index), bits(entries.values, index));
    }
  }
}

TEST_F(matrix_market, writes_a_dense_matrix_by_columns) {
  write("a.mtx", io::read_array(put("a.txt", "1 2 3\n4 5 6.5\n")).items);
  EXPECT_EQ(contents("a.mtx"), banner + "array real general\n2 3\n1\n4\n2\n5\n3\n6.5\n");
}

using complex_arrays = in_folder;

TEST_F(complex_arrays, are_read_from_npy_in_either_byte_order_and_either_layout) {
  for (const char* code : {"<c8", ">c8", "<c16", ">c16"}) {
    std::string data;
    for (const double part : {1, 2, 3, -4, 5, 6, 7, 8}) {
      const auto narrow = static_cast<float>(part);
      const std::string bytes = code[2] == '8' ? std::string(reinterpret_cast<const char*>(&narrow), 4)
                                               : std::string(reinterpret_cast<const char*>(&part), 8);
      data += code[0] == '<' ? bytes : std::string(bytes.rbegin(), bytes.rend());
    }
    const std::string type = code[2] == '8' ? "c64" : "c128";
    put("f.npy", npy_start(code, "(2, 2)", true) + data);
    EXPECT_EQ(loaded("f.npy", with_complex), type + " (2, 2): 1.0+2.0j 5.0+6.0j 3.0-4.0j 7.0+8.0j");
    const array items = io::read_array(put("c.npy", npy_start(code, "(4,)") + data), with_complex).items;
    for (const char* name : {"again.npy", "again.csv"}) {
      io::output_file file(path(name));
      io::write_array(file, items);
      io::commit(std::array{&file});
      EXPECT_EQ(loaded(name, {.type = items.type(), .complex_numbers = true}),
                type + " (4,): 1.0+2.0j 3.0-4.0j 5.0+6.0j 7.0+8.0j");
      EXPECT_TRUE(has(loaded(name), "which this command does not take"));
    }
  }
}

TEST_F(complex_arrays, are_read_from_text_as_python_numpy_and_matlab_write_it) {
  for (const char* saved : {"1+2j\n-3\n0.5j\n", "x\n (1.0e+00+2.0e+00j)\n (-3.0e+00+0.0e+00j)\n (0.0e+00+5.0e-01j)\n",
                            "1+2i,-3+0i,0+0.5i\n", "1+2j -3 +.5j"}) {
    put("a.txt", saved);
    EXPECT_EQ(loaded("a.txt", with_complex), "c128 (3,): 1.0+2.0j -3.0+0.0j 0.0+0.5j") << saved;
  }
  put("a.txt", "i,j\n1,2\n3,1e99j\n");
  EXPECT_EQ(loaded("a.txt", {.column = "i"}), "i64 (2,): 1 3");
  EXPECT_TRUE(has(loaded("a.txt", {.type = dtype::c64, .complex_numbers = true}), "a.txt:3: '1e99j' does not fit c64"));
  EXPECT_TRUE(
      has(loaded("a.txt", {.type = dtype::f64, .complex_numbers = true}), "a.txt:3: '1e99j' is a complex number"));
}

}  // namespace
}  // namespace lanewise::tests
