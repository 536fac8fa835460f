#include "exporter/status/view.h"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace foresail {

View View::Of(const WebRequest& request) {
  return {.filter = request.Parameter("q"),
          .mark = request.Parameter("show"),
          .rule = request.Parameter("rule"),
          .series = request.Parameter("series"),
          .range = request.Parameter("range"),
          .page = std::strtoul(request.Parameter("page").c_str(), nullptr, 10)};
}

std::string View::Link() const {
  std::string query;
  const auto add = [&](std::string_view name, const std::string& value) {
    if (value.empty()) return;
    query += fmt::format("{}{}={}", query.empty() ? '?' : '&', name,
                         boost::urls::encode(value, boost::urls::unreserved_chars));
  };
  add("q", filter);
  add("show", mark);
  add("rule", rule);
  add("series", series);
  add("range", range);
  add("page", page > 1 ? std::to_string(page) : "");
  return "./" + query;
}

Pager::Pager(View view, std::size_t items, std::size_t items_on_page)
    : view_(std::move(view)),
      items_on_page_(items_on_page),
      pages_(std::max<std::size_t>(1, (items + items_on_page - 1) / items_on_page)) {
  view_.page = std::clamp<std::size_t>(view_.page, 1, pages_);
  first_ = (view_.page - 1) * items_on_page;
}

web::Value Pager::Links() const {
  if (pages_ == 1) return false;
  const auto link = [&](std::size_t page) {
    View other = view_;
    other.page = page;
    return web::IfAny(page >= 1 && page <= pages_ ? other.Link() : "");
  };
  return web::Fields{{"place", fmt::format("Page {} of {}", view_.page, pages_)},
                     {"previous", link(view_.page - 1)},
                     {"next", link(view_.page + 1)}};
}

}  // namespace foresail
