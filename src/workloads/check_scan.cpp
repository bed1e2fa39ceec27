#include <lanewise/detail/host_device.hpp>

#include "runtime/types.hpp"
#include "workloads/check_segments.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

/// Whole lines of a scan: either several short ones or a single long one.
struct scanned {
  items in;
  items out;
  std::int64_t lines;
  std::int64_t position;  ///< Of the first item, among all the lines.
  bool exclusive;
};

void check_from_start(const scanned& job, std::int64_t count, op operation, findings& found) {
  array expected(serial_context(), job.out.type, {job.lines, count / job.lines});
  (job.exclusive ? exclusive_scan : inclusive_scan)(serial_context(), job.in.part(0, count).rows(job.lines),
                                                    expected.view(),
                                                    {.op = operation, .axis = 1, .variant = "reference"});
  found.compare(job.out.part(0, count), items_of(expected), job.position);
}

/// The reference goes on from the result just before this chunk. If that is wrong, the chunk before fails.
void check_continued(const scanned& job, std::int64_t first, std::int64_t count, op operation, findings& found) {
  const items terms = job.in.part(job.exclusive ? first - 1 : first, count);
  const int width = size_of(job.out.type);
  array expected(serial_context(), job.out.type, {count + 1});
  std::copy_n(job.out.part(first - 1, 1).data, width, expected.bytes().data());
  if (size_of(terms.type) == width) {
    std::copy_n(terms.data, count * width, expected.bytes().data() + width);
  } else {
    detail::with_type(terms.type, [&]<class T>(T) {
      std::copy_n(reinterpret_cast<const T*>(terms.data), count, expected.items<std::int64_t>().data() + 1);
    });
  }
  inclusive_scan(serial_context(), expected.view(), expected.view(), {.op = operation, .variant = "reference"});
  found.compare(job.out.part(first, count), items_of(expected).part(1, count), job.position + first);
}

void check_exact(const scanned& job, op operation, findings& found) {
  for_pieces(job.in.size, chunk, [&](std::int64_t first, std::int64_t count) {
    first == 0 ? check_from_start(job, count, operation, found) : check_continued(job, first, count, operation, found);
  });
}

void check_float_sums(const scanned& job, double serial, findings& found) {
  const std::int64_t length = job.in.size / job.lines;
  std::vector<fine_sum> before = chunk_sums(job.in.part(0, (job.in.size - 1) / chunk * chunk));
  before.insert(before.begin(), fine_sum{});
  for (std::size_t index = 1; index < before.size(); ++index) before[index].add(before[index - 1]);

  for_pieces(job.in.size, chunk, [&](std::int64_t first, std::int64_t count) {
    const std::vector<double> terms = job.in.part(first, count).reals();
    const std::vector<double> results = job.out.part(first, count).reals();
    const double most_depth = blocked_depth(std::min(first + count, length), 4096 + serial);
    fine_sum sum = before[first / chunk];
    double worst = 0;
    for (std::int64_t index = 0, in_line = first; index < count; ++index, ++in_line) {
      if (in_line == length) {
        in_line = 0;
        sum = {};
      }
      if (!job.exclusive) sum.add(terms[index]);
      const double depth = std::min<double>(in_line + 1, most_depth);
      worst =
          std::max(worst, found.compare_sum(results[index], job.out.type, sum, depth, job.position + first + index));
      if (job.exclusive) sum.add(terms[index]);
    }
    found.note_error(worst);
  });
}

}  // namespace

verdict check_scan(const any_const_view& in, const any_const_view& out, bool exclusive, const scan_options& options) {
  if (in.size() == 0) return {};
  if (options.segments.given()) return check_segmented_scan(in, out, exclusive, options);
  const dense_items terms(in, options.axis);
  const dense_items results(out, options.axis);
  const std::int64_t length = terms.length;
  const std::int64_t lines = terms.size / length;
  // Where there are many lines, any variant may give each to one thread.
  const bool left_to_right = options.variant == "reference" || lines > 1;
  const double serial =
      left_to_right ? length : serial_depth(length, options.variant, options.block_size, options.tile, true);
  findings found("out", lines > 1 ? length : 0);
  for_pieces(lines, chunk / std::min(length, chunk), [&](std::int64_t first, std::int64_t count) {
    const std::int64_t position = first * length;
    const scanned job{terms.part(position, count * length), results.part(position, count * length), count, position,
                      exclusive};
    if (options.op == op::sum && detail::is_float(in.type())) {
      check_float_sums(job, serial, found);
    } else {
      check_exact(job, options.op, found);
    }
  });
  return found.result();
}

}  // namespace lanewise::workloads
