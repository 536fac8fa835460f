#include "rules/config/exported_labels.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace foresail {
namespace {

constexpr std::array<std::string_view, 10> kTaken{"ahead", "bound", "cause", "doubt",  "instance",
                                                  "job",   "model", "rule",  "source", "state"};
constexpr std::string_view kPrefix = "exported_";

std::string ExportedName(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return !std::isalnum(c); }, '_');
  const bool unfit = name.empty() || std::isdigit(name.front()) || name.starts_with("__") ||
                     std::find(kTaken.begin(), kTaken.end(), name) != kTaken.end();
  return unfit ? std::string(kPrefix) + name : name;
}

}  // namespace

std::map<std::string, std::string> RenamedForExport(const std::set<std::string>& names) {
  std::map<std::string, std::string> renamed;
  std::set<std::string> used = names;
  for (const std::string& name : names) {
    std::string exported = ExportedName(name);
    if (exported == name) continue;
    while (!used.insert(exported).second) exported.insert(0, kPrefix);
    renamed[name] = exported;
  }
  return renamed;
}

}  // namespace foresail
