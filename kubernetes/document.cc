#include "kubernetes/document.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

namespace foresail {
namespace {

// yaml-cpp quotes only what would break the syntax, not what would be read as a number or a boolean.
void EmitText(const std::string& text, YAML::Emitter& out) {
  static const RE2 word(R"([a-zA-Z]([\w./:-]*\w)?)");
  static const RE2 keyword("(?i)y|n|yes|no|on|off|true|false|null");
  static const RE2 has_quotes(R"([ -~]*"[ -~]*)");
  if (RE2::FullMatch(text, has_quotes)) {
    out << YAML::SingleQuoted;
  } else if (!RE2::FullMatch(text, word) || RE2::FullMatch(text, keyword)) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

void EmitBlock(const std::string& text, YAML::Emitter& out) {
  static const RE2 printable_lines(R"([!-~][ -~]*(\n[ -~]*)+)");
  if (!RE2::FullMatch(text, printable_lines)) return EmitText(text, out);
  out << YAML::Literal << text.substr(0, text.find_last_not_of('\n') + 1);
}

}  // namespace

void Yaml::Emit(YAML::Emitter& out) const {
  if (const auto* text = std::get_if<std::string>(&value_)) {
    EmitText(*text, out);
  } else if (const auto* block = std::get_if<Block>(&value_)) {
    EmitBlock(block->text, out);
  } else if (const auto* number = std::get_if<double>(&value_)) {
    out << fmt::to_string(*number);  // In as few digits as it takes.
  } else if (const auto* flag = std::get_if<bool>(&value_)) {
    out << *flag;
  } else if (const auto* list = std::get_if<List>(&value_)) {
    out << YAML::BeginSeq;
    for (const Yaml& item : *list) item.Emit(out);
    out << YAML::EndSeq;
  } else {
    out << YAML::BeginMap;
    for (const auto& [key, value] : std::get<Map>(value_)) {
      out << key;
      value.Emit(out);
    }
    out << YAML::EndMap;
  }
}

std::string Yaml::ToString() const {
  YAML::Emitter out;
  out.SetOutputCharset(YAML::EscapeNonAscii);  // Some parsers break lines at U+0085 and U+2028.
  Emit(out);
  return std::string(out.c_str()) + '\n';
}

void Yaml::Rewrite(std::span<const std::string_view> keys,
                   const std::function<std::string(const std::string&)>& rewrite) {
  if (auto* list = std::get_if<List>(&value_)) {
    for (Yaml& item : *list) item.Rewrite(keys, rewrite);
  } else if (auto* map = std::get_if<Map>(&value_)) {
    for (auto& [key, value] : *map) {
      auto* block = std::get_if<Block>(&value.value_);
      std::string* text = block ? &block->text : std::get_if<std::string>(&value.value_);
      if (text && std::ranges::count(keys, key) > 0) *text = rewrite(*text);
      value.Rewrite(keys, rewrite);
    }
  }
}

std::string JoinDocuments(std::span<const Yaml> documents) {
  std::string text;
  for (const Yaml& document : documents) text += (text.empty() ? "" : "---\n") + document.ToString();
  return text;
}

Yaml::Map Manifest(const std::string& api_version, const std::string& kind, const std::string& name_space,
                   const std::string& name, const Yaml::Map& more_metadata) {
  Yaml::Map metadata{{"name", name}};
  if (!name_space.empty()) metadata.emplace_back("namespace", name_space);
  metadata.insert(metadata.end(), more_metadata.begin(), more_metadata.end());
  return {{"apiVersion", api_version}, {"kind", kind}, {"metadata", metadata}};
}

}  // namespace foresail
