#include "io/json.h"

#include <fmt/format.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cmath>

namespace foresail {

struct JsonWriter::Stream {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
};

JsonWriter::JsonWriter() : stream_(std::make_unique<Stream>()) {}
JsonWriter::~JsonWriter() = default;

void JsonWriter::Value(std::string_view text) { stream_->writer.String(text.empty() ? "" : text.data(), text.size()); }
void JsonWriter::Value(bool flag) { stream_->writer.Bool(flag); }
void JsonWriter::Value(double number) { Number(fmt::to_string(number), std::isfinite(number)); }
void JsonWriter::Value(float number) { Number(fmt::to_string(number), std::isfinite(number)); }
void JsonWriter::Value(std::nullopt_t /*unknown*/) { stream_->writer.Null(); }

void JsonWriter::Value(const Labels& labels) {
  Object([&] {
    for (const Label& label : labels) Field(label.name, label.value);
  });
}

JsonWriter& JsonWriter::Key(std::string_view key) {
  Value(key);
  return *this;
}

void JsonWriter::Open(char bracket) { bracket == '{' ? stream_->writer.StartObject() : stream_->writer.StartArray(); }
void JsonWriter::Close(char bracket) { bracket == '}' ? stream_->writer.EndObject() : stream_->writer.EndArray(); }

void JsonWriter::Number(const std::string& digits, bool finite) {
  finite ? stream_->writer.RawValue(digits.data(), digits.size(), rapidjson::kNumberType) : stream_->writer.Null();
}

std::string JsonWriter::Text() const { return {stream_->buffer.GetString(), stream_->buffer.GetSize()}; }

}  // namespace foresail
