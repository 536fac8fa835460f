#pragma once

#include <fmt/format.h>

#include <set>
#include <string>
#include <utility>

namespace foresail {

// What the user should know about the output. Each is said once.
class Warnings {
 public:
  template <typename... Args>
  void Add(fmt::format_string<Args...> format, Args&&... args) {
    const auto [line, is_new] = said_.insert(fmt::format(format, std::forward<Args>(args)...));
    if (is_new) text_ += fmt::format("warning: {}\n", *line);
  }

  const std::string& Text() const { return text_; }
  const std::set<std::string>& said() const { return said_; }

 private:
  std::set<std::string> said_;
  std::string text_;
};

}  // namespace foresail
