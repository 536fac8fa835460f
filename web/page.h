#pragma once

#include <kainjow/mustache.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "series/time.h"

// Pages are Mustache templates, which escape every value unless they ask for it with three braces.
namespace foresail::web {

using Value = kainjow::mustache::data;
using Fields = kainjow::mustache::object;
using List = kainjow::mustache::list;

// A whole page, around the template `body`. `fields` has its `title`. The body may include `table.html`.
std::string RenderPage(std::string_view body, Fields fields);

// A template that another includes. Give it a name that ends in .html, as any text of that name would be included.
inline Value Partial(std::string_view text) { return std::string(text); }

// A section is shown even for an empty text, but not for false.
inline Value IfAny(const std::string& text) { return text.empty() ? Value(false) : Value(text); }

List ListOf(const auto& items, const auto& value_of) {
  List list;
  for (const auto& item : items) list.emplace_back(value_of(item));
  return list;
}

inline List ListOf(const std::vector<std::string>& texts) { return {texts.begin(), texts.end()}; }

// For `table.html`. The first row is the heading.
Fields Table(const std::vector<std::vector<std::string>>& rows);

// Such as 2026-11-27 09:00:15. Every page is in UTC, and says so.
std::string FormatClock(Timestamp time);

// What all pages share: Chart.js with our way of drawing, and the style.
std::string SharedScript();
std::string_view SharedStyle();

}  // namespace foresail::web
