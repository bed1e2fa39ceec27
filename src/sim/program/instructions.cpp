#include "sim/program/instructions.hpp"

#include <algorithm>
#include <map>

#include "sim/simulator.hpp"

namespace lanewise::sim {
namespace {

struct item_type {
  std::string_view name;
  const char* in_cpp;
  const char* as_bits;
};

constexpr item_type item_types[] = {
    {"pred", "bool", "bool"}, {"b8", "u8", "u8"},    {"u8", "u8", "u8"},    {"s8", "s8", "u8"},
    {"b16", "u16", "u16"},    {"u16", "u16", "u16"}, {"s16", "s16", "u16"}, {"b32", "u32", "u32"},
    {"u32", "u32", "u32"},    {"s32", "s32", "u32"}, {"b64", "u64", "u64"}, {"u64", "u64", "u64"},
    {"s64", "s64", "u64"},    {"f32", "f32", "u32"}, {"f64", "f64", "u64"},
};

/// `$0` to `$4` are operands as words. `$a` to `$c` are operands 1 to 3 as the instruction's last type, `$T`; `$D` is
/// its first type. `$p` is the address that an atomic updates, and `$v` and `$w` are the operands after it.
struct form {
  std::string_view name;
  std::string_view types;  ///< The first letters of those that it takes. None if it has no type.
  std::size_t operands;
  std::string_view statement;
};

constexpr form forms[] = {
    {"mov", "pbusf", 2, "$0 = $a"},
    {"add", "us", 3, "$0 = $T($1.bits + $2.bits)"},
    {"sub", "us", 3, "$0 = $T($1.bits - $2.bits)"},
    {"mul.lo", "us", 3, "$0 = $T($1.bits * $2.bits)"},
    {"mul.hi", "us", 3, "$0 = high_product($a, $b)"},
    {"mul.wide", "us", 3, "$0 = u64($a) * u64($b)"},
    {"mad.lo", "us", 4, "$0 = $T($1.bits * $2.bits + $3.bits)"},
    {"mad.hi", "us", 4, "$0 = $T(high_product($a, $b) + $3.bits)"},
    {"mad.wide", "us", 4, "$0 = u64($a) * u64($b) + $3.bits"},
    {"div", "usf", 3, "$0 = $T($a / $b)"},
    {"rem", "us", 3, "$0 = $T($a % $b)"},
    {"neg", "sf", 2, "$0 = $T(-$a)"},
    {"abs", "sf", 2, "$0 = $T(::std::abs($a))"},
    {"min", "usf", 3, "$0 = $T(::min($a, $b))"},
    {"max", "usf", 3, "$0 = $T(::max($a, $b))"},
    {"add", "f", 3, "$0 = $a + $b"},
    {"sub", "f", 3, "$0 = $a - $b"},
    {"mul", "f", 3, "$0 = $a * $b"},
    {"mad", "f", 4, "$0 = ::std::fma($a, $b, $c)"},
    {"fma", "f", 4, "$0 = ::std::fma($a, $b, $c)"},
    {"rcp", "f", 2, "$0 = 1 / $a"},
    {"sqrt", "f", 2, "$0 = ::std::sqrt($a)"},
    {"rsqrt", "f", 2, "$0 = 1 / ::std::sqrt($a)"},
    {"ex2", "f", 2, "$0 = ::std::exp2($a)"},
    {"lg2", "f", 2, "$0 = ::std::log2($a)"},
    {"sin", "f", 2, "$0 = ::std::sin($a)"},
    {"cos", "f", 2, "$0 = ::std::cos($a)"},
    {"tanh", "f", 2, "$0 = ::std::tanh($a)"},
    {"and", "pb", 3, "$0 = $T($a & $b)"},
    {"or", "pb", 3, "$0 = $T($a | $b)"},
    {"xor", "pb", 3, "$0 = $T($a ^ $b)"},
    {"not", "b", 2, "$0 = $T(~$a)"},
    {"not", "p", 2, "$0 = !$a"},
    {"lop3", "b", 5, "$0 = logic($a, $b, $c, $4.bits)"},
    {"shl", "b", 3, "$0 = shift_left($a, $2.bits)"},
    {"shr", "bus", 3, "$0 = shift_right($a, $2.bits)"},
    {"shf.l.wrap", "b", 4, "$0 = ::__funnelshift_l($a, $b, $c)"},
    {"shf.r.wrap", "b", 4, "$0 = ::__funnelshift_r($a, $b, $c)"},
    {"shf.l.clamp", "b", 4, "$0 = ::__funnelshift_lc($a, $b, $c)"},
    {"shf.r.clamp", "b", 4, "$0 = ::__funnelshift_rc($a, $b, $c)"},
    {"bfe", "us", 4, "$0 = extract_field($a, $2.bits, $3.bits)"},
    {"bfi", "b", 5, "$0 = insert_field($a, $b, $3.bits, $4.bits)"},
    {"bfind", "us", 2, "$0 = highest_bit($a)"},
    {"popc", "b", 2, "$0 = ::__popcll($a)"},
    {"clz", "b", 2, "$0 = u32(8 * sizeof($T) - 1 - highest_bit($a))"},
    {"brev", "b", 2, "$0 = $T(::__brevll($a) >> (64 - 8 * sizeof($T)))"},
    {"prmt", "b", 4, "$0 = permute($a, $b, $c)"},
    {"setp.eq", "busf", 3, "$0 = $a == $b"},
    {"setp.ne", "busf", 3, "$0 = bool(($a < $b) | ($a > $b))"},
    {"setp.lt", "usf", 3, "$0 = $a < $b"},
    {"setp.le", "usf", 3, "$0 = $a <= $b"},
    {"setp.gt", "usf", 3, "$0 = $a > $b"},
    {"setp.ge", "usf", 3, "$0 = $a >= $b"},
    {"setp.lo", "u", 3, "$0 = $a < $b"},
    {"setp.ls", "u", 3, "$0 = $a <= $b"},
    {"setp.hi", "u", 3, "$0 = $a > $b"},
    {"setp.hs", "u", 3, "$0 = $a >= $b"},
    {"selp", "busf", 4, "$0 = choose($3.bits, $a, $b)"},
    {"cvt", "usf", 2, "$0 = $D($a)"},
    {"cvt.rni", "f", 2, "$0 = ::lanewise::sim::saturated<$D>(::std::nearbyint($a))"},
    {"cvt.rzi", "f", 2, "$0 = ::lanewise::sim::saturated<$D>(::std::trunc($a))"},
    {"cvt.rmi", "f", 2, "$0 = ::lanewise::sim::saturated<$D>(::std::floor($a))"},
    {"cvt.rpi", "f", 2, "$0 = ::lanewise::sim::saturated<$D>(::std::ceil($a))"},
    {"cvta", "u", 2, "$0 = $p"},
    {"cvta.to", "u", 2, "$0 = $a"},
    {"atom.add", "usf", 3, "$0 = ::atomicAdd($p, $v)"},
    {"atom.min", "us", 3, "$0 = ::atomicMin($p, $v)"},
    {"atom.max", "us", 3, "$0 = ::atomicMax($p, $v)"},
    {"atom.inc", "u", 3, "$0 = ::atomicInc($p, $v)"},
    {"atom.dec", "u", 3, "$0 = ::atomicDec($p, $v)"},
    {"atom.and", "b", 3, "$0 = ::atomicAnd($p, $v)"},
    {"atom.or", "b", 3, "$0 = ::atomicOr($p, $v)"},
    {"atom.xor", "b", 3, "$0 = ::atomicXor($p, $v)"},
    {"atom.exch", "b", 3, "$0 = ::atomicExch($p, $v)"},
    {"atom.cas", "b", 4, "$0 = ::atomicCAS($p, $v, $w)"},
    {"prefetch", "", 1, "(void)$0"},
    {"membar", "", 0, "::__threadfence()"},
    {"fence", "", 0, "::__threadfence()"},
    {"bar.warp.sync", "", 1, "::__syncwarp($0.bits)"},
    {"activemask", "b", 1, "$0 = ::__activemask()"},
    {"vote.sync.ballot", "b", 3, "$0 = ::__ballot_sync($2.bits, $1.bits)"},
    {"vote.sync.any", "p", 3, "$0 = ::__any_sync($2.bits, $1.bits)"},
    {"vote.sync.all", "p", 3, "$0 = ::__all_sync($2.bits, $1.bits)"},
    {"nanosleep", "u", 1, "::__nanosleep($0.bits)"},
    {"trap", "", 0, "::__trap()"},
};

/// An opcode, taken apart.
struct opcode {
  std::string name;  ///< With the qualifiers that change what it computes.
  std::vector<const item_type*> types;
  std::string order;  ///< "relaxed", say.
  std::size_t items = 1;
  bool shared = false;
};

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, text) != 0;
}

/// Caches, scopes, and the precision of floats, for which the simulator always gives its best.
bool is_hint(std::string_view qualifier) {
  return is_one_of(qualifier, {"global", "const", "ca",  "cg",  "cs", "lu",      "cv", "wb",     "wt",   "nc", "weak",
                               "cta",    "gl",    "gpu", "sys", "sc", "aligned", "rn", "approx", "full", "ftz"}) ||
         ((qualifier.starts_with("L1") || qualifier.starts_with("L2")) && !qualifier.ends_with("cache_hint"));
}

opcode parse_opcode(std::string_view text) {
  opcode result;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find('.'));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    const item_type* type = std::ranges::find(item_types, part, &item_type::name);
    if (type != std::end(item_types)) {
      result.types.push_back(type);
    } else if (is_one_of(part, {"volatile", "relaxed", "acquire", "release", "acq_rel"})) {
      result.order = part;
    } else if (part == "v2" || part == "v4") {
      result.items = part[1] - '0';
    } else if (part == "shared" || part == "shared::cta") {
      result.shared = true;
    } else if (!is_hint(part)) {
      result.name.append(result.name.empty() ? "" : ".").append(part);
    }
  }
  return result;
}

std::string as_type(const std::string& word, const std::string& type) { return "as<" + type + ">(" + word + ')'; }

std::string pointer(const opcode& code, const std::string& address, const std::string& type) {
  return "((" + type + "*)" + (code.shared ? "::__cvta_shared_to_generic(" : "(") + address + ".bits))";
}

std::string filled_in(std::string_view statement, const opcode& code, const instruction& step) {
  std::string text;
  for (std::size_t at = 0; at < statement.size(); ++at) {
    if (statement[at] != '$') {
      text += statement[at];
      continue;
    }
    const char key = statement[++at];
    const std::string type = code.types.empty() ? "" : code.types.back()->in_cpp;
    const auto operand = [&](int index) { return step.operands[index][0]; };
    text += key == 'T'   ? type
            : key == 'D' ? code.types[0]->in_cpp
            : key == 'p' ? pointer(code, operand(1), type)
            : key >= 'v' ? as_type(operand(key - 'v' + 2), type)
            : key >= 'a' ? as_type(operand(key - 'a' + 1), type)
                         : operand(key - '0');
  }
  return text + ';';
}

std::optional<std::string> from_table(const opcode& code, const instruction& step) {
  if (code.items != 1 || code.types.size() > (code.name.starts_with("cvt") ? 2 : 1)) return std::nullopt;
  if (std::ranges::any_of(step.operands, [](const auto& operand) { return operand.size() != 1; })) return std::nullopt;
  for (const form& candidate : forms) {
    const bool takes_type = code.types.empty() ? candidate.types.empty()
                                               : candidate.types.find(code.types.back()->name[0]) != std::string::npos;
    if (candidate.name != code.name || !takes_type || candidate.operands != step.operands.size()) continue;
    return filled_in(candidate.statement, code, step);
  }
  return std::nullopt;
}

/// A vector is moved as one struct, so that it is one request and has its alignment checked.
std::optional<std::string> load_or_store(const opcode& code, const instruction& step) {
  const bool loads = code.name == "ld";
  if (step.operands.size() != 2 || code.types.size() != 1) return std::nullopt;
  const std::vector<std::string>& values = step.operands[loads ? 0 : 1];
  const std::string& address = step.operands[loads ? 1 : 0][0];
  const std::string type = code.types[0]->in_cpp;
  if (values.size() != code.items || (code.items > 1 && !code.order.empty())) return std::nullopt;
  if (code.items > 1) {
    const std::string vector = "items<" + type + ", " + std::to_string(code.items) + '>';
    const std::string memory = '*' + pointer(code, address, vector);
    std::string text = "{ " + vector + " lanewise_items" + (loads ? " = " + memory : "") + "; ";
    for (std::size_t index = 0; index < code.items; ++index) {
      const std::string item = "lanewise_items.item[" + std::to_string(index) + ']';
      text += loads ? values[index] + " = " + item + "; " : item + " = " + as_type(values[index], type) + "; ";
    }
    return text + (loads ? "}" : memory + " = lanewise_items; }");
  }
  if (code.order.empty() || code.order == "volatile") {
    const std::string memory = '*' + pointer(code, address, code.order + ' ' + type);
    return loads ? values[0] + " = " + type + '(' + memory + ");" : memory + " = " + as_type(values[0], type) + ';';
  }
  const std::string memory = pointer(code, address, code.types[0]->as_bits);
  const std::string order = std::to_string(code.order == "relaxed" ? __ATOMIC_RELAXED
                                           : loads                 ? __ATOMIC_ACQUIRE
                                                                   : __ATOMIC_RELEASE);
  if (loads) return values[0] + " = " + as_type("__atomic_load_n(" + memory + ", " + order + ')', type) + ';';
  return "__atomic_store_n(" + memory + ", " + values[0] + ".bits, " + order + ");";
}

std::optional<std::string> atomic(opcode code, instruction step) {
  if (code.name.starts_with("red.")) {
    code.name.replace(0, 3, "atom");
    step.operands.insert(step.operands.begin(), {"word()"});
  }
  const std::optional<std::string> update = from_table(code, step);
  if (!update) return std::nullopt;
  const auto fence = [&](const char* order) {
    return code.order == order || code.order == "acq_rel" ? "::__threadfence();" : "";
  };
  return fence("release") + *update + fence("acquire");
}

/// `mov.b64 %0, {low, high}`, or the other way round.
std::optional<std::string> pack_or_unpack(const opcode& code, const instruction& step) {
  const bool packs = step.operands[1].size() > 1;
  const std::vector<std::string>& parts = step.operands[packs ? 1 : 0];
  if (code.types.size() != 1 || step.operands[packs ? 0 : 1].size() != 1 || parts.size() > 4) return std::nullopt;
  const std::string width = "8 * sizeof(" + (code.types[0]->in_cpp + (") / " + std::to_string(parts.size())));
  std::string text = "{ u64 lanewise_whole = " + (packs ? "0" : step.operands[1][0] + ".bits") + "; ";
  for (std::size_t index = 0; index < parts.size(); ++index) {
    std::string field = width + " * " + std::to_string(index);
    field.append(", ").append(width).append("); ");
    text += packs ? "lanewise_whole = insert_field(" + parts[index] + ".bits, lanewise_whole, "
                  : parts[index] + " = extract_field(lanewise_whole, ";
    text += field;
  }
  return text + (packs ? step.operands[0][0] + " = lanewise_whole; }" : "}");
}

std::optional<std::string> shuffle(const opcode& code, const instruction& step) {
  const std::string mode = code.name.substr(code.name.rfind('.') + 1);
  if (step.operands.size() != 5 || !is_one_of(mode, {"up", "down", "bfly", "idx"})) return std::nullopt;
  std::string text = "{ const word lanewise_lane = source_lane('" + mode.substr(0, 1);
  text += filled_in("', $2.bits, $3.bits); $0 = shuffle_from($4.bits, $1.bits, lanewise_lane.bits)", code, step);
  if (step.operands[0].size() > 1) text += step.operands[0][1] + " = lanewise_lane.bits < 32;";
  return text + '}';
}

}  // namespace

std::optional<std::string> statement_for(const instruction& step) {
  const opcode code = parse_opcode(step.opcode);
  const auto& operands = step.operands;
  if (code.name == "ld" || code.name == "st") return load_or_store(code, step);
  if (code.name.starts_with("atom.") || code.name.starts_with("red.")) return atomic(code, step);
  if (code.name.starts_with("shfl.sync.")) return shuffle(code, step);
  if (code.name == "mov" && operands.size() == 2 && operands[0].size() + operands[1].size() > 2) {
    return pack_or_unpack(code, step);
  }
  if (code.name == "cvta.to" && code.shared && operands.size() == 2) {
    return filled_in("$0 = ::__cvta_generic_to_shared((void*)$1.bits)", code, step);
  }
  if ((code.name == "bar.sync" || code.name == "barrier.sync") && operands.size() == 1 &&
      operands[0][0] == "word(0ULL)") {
    return "::__syncthreads();";
  }
  return from_table(code, step);
}

std::optional<std::string> special_register(std::string_view name) {
  static const std::map<std::string_view, std::string> values{
      {"%laneid", "lane()"},
      {"%warpid", "::lanewise::sim::thread_rank() / 32"},
      {"%lanemask_eq", "1U << lane()"},
      {"%lanemask_lt", "(1U << lane()) - 1"},
      {"%lanemask_le", "(2U << lane()) - 1"},
      {"%lanemask_gt", "~1U << lane()"},
      {"%lanemask_ge", "~0U << lane()"},
      {"%smid", "::lanewise::sim::block_rank() % " + std::to_string(model::processors)},
      {"%nsmid", std::to_string(model::processors)},
      {"%clock", "::clock64()"},
      {"%clock64", "::clock64()"},
      {"%globaltimer", "::clock64()"},
      {"WARP_SZ", "32"},
      {"%tid", "::threadIdx"},
      {"%ntid", "::blockDim"},
      {"%ctaid", "::blockIdx"},
      {"%nctaid", "::gridDim"},
  };
  const std::string_view axis = name.substr(std::min(name.find('.'), name.size()));
  const auto found = values.find(name.substr(0, name.size() - axis.size()));
  if (found == values.end()) return std::nullopt;
  const bool has_axes = found->first.ends_with("tid") || found->first.ends_with("ctaid");
  if (has_axes ? !is_one_of(axis, {".x", ".y", ".z"}) : !axis.empty()) return std::nullopt;
  return "word(" + found->second + std::string(axis) + ')';
}

}  // namespace lanewise::sim
