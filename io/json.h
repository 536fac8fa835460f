#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "series/labels.h"
#include "series/time.h"

namespace foresail {

// Writes one JSON value. What is unknown (absent, or not finite) is null.
class JsonWriter {
 public:
  JsonWriter();
  ~JsonWriter();

  void Value(std::string_view text);
  void Value(const char* text) { Value(std::string_view(text)); }
  void Value(bool flag);
  void Value(double number);
  void Value(float number);
  void Value(std::integral auto number) { Value(static_cast<double>(number)); }
  void Value(Timestamp time) { Value(UnixSeconds(time)); }
  void Value(const Labels& labels);
  void Value(std::nullopt_t /*unknown*/);
  template <typename T>
  void Value(const std::optional<T>& maybe) {
    maybe ? Value(*maybe) : Value(std::nullopt);
  }

  JsonWriter& Key(std::string_view key);
  void Field(std::string_view key, const auto& value) { Key(key).Value(value); }

  void Object(const auto& write_fields) {
    Open('{');
    write_fields();
    Close('}');
  }
  void Array(const auto& items, const auto& write_item) {
    Open('[');
    for (const auto& item : items) write_item(item);
    Close(']');
  }
  void Array(const auto& values) {
    Array(values, [this](const auto& value) { this->Value(value); });
  }
  // An array with an object for each item.
  void Objects(const auto& items, const auto& write_fields) {
    Array(items, [&](const auto& item) { Object([&] { write_fields(item); }); });
  }

  std::string Text() const;

 private:
  void Open(char bracket);
  void Close(char bracket);
  void Number(const std::string& digits, bool finite);

  struct Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace foresail
