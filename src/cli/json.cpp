#include "cli/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/matrix_entries.hpp"
#include "runtime/narrow.hpp"

namespace lanewise::cli {

using value_type = nlohmann::ordered_json;

struct json::node {
  value_type value;
};

json::json() : node_(std::make_unique<node>()) {}
json::json(bool value) : json() { node_->value = value; }
json::json(std::int64_t value) : json() { node_->value = value; }
json::json(std::uint64_t value) : json() { node_->value = value; }
json::json(std::string_view text) : json() { node_->value = std::string(text); }

json::json(double value) : json() {
  if (std::isfinite(value)) {
    node_->value = value;
  } else {
    node_->value = std::string(std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
  }
}

json::json(const json& other) : node_(std::make_unique<node>(*other.node_)) {}
json::json(json&& other) noexcept = default;
json::~json() = default;

json& json::operator=(json other) noexcept {
  node_.swap(other.node_);
  return *this;
}

json json::object(std::initializer_list<std::pair<std::string_view, json>> members) {
  json result;
  result.node_->value = value_type::object();
  for (const auto& [key, value] : members) result.set(key, value);
  return result;
}

json json::list() {
  json result;
  result.node_->value = value_type::array();
  return result;
}

json json::item(const array& items, std::int64_t index) {
  if (detail::is_complex(items.type())) {
    const std::complex<double> value = io::value_at(items, index);
    return object({{"re", value.real()}, {"im", value.imag()}});
  }
  return detail::with_any_type(items.type(), [&]<class T>(T) {
    using wide = std::conditional_t<!std::is_integral_v<T>, double,
                                    std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;
    return json(static_cast<wide>(items.items<T>()[index]));
  });
}

json json::first_items(const array& items, std::int64_t count) {
  json result = list();
  for (std::int64_t index = 0; index < std::min(count, items.size()); ++index) result.push(item(items, index));
  return result;
}

void json::set(std::string_view key, json value) { node_->value[std::string(key)] = std::move(value.node_->value); }

void json::push(json value) { node_->value.push_back(std::move(value.node_->value)); }

std::string json::text() const {
  return node_->value.dump(-1, ' ', false, value_type::error_handler_t::replace) + '\n';
}

}  // namespace lanewise::cli
