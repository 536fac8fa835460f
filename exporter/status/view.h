#pragma once

#include <span>
#include <string>

#include "exporter/http_message.h"
#include "web/page.h"

namespace foresail {

// What the status page's address asks for. Any text may be empty.
struct View {
  std::string filter;
  std::string mark;    // Only the rows that have it.
  std::string rule;    // With this, it is the page of one workload.
  std::string series;  // Its labels, as a selector.
  std::string range;
  std::size_t page = 1;

  static View Of(const WebRequest& request);

  // Relative, so that it works behind a proxy's path.
  std::string Link() const;
};

// The part of a long list that a view shows.
class Pager {
 public:
  Pager(View view, std::size_t items, std::size_t items_on_page);

  template <typename T>
  std::span<const T> Of(const std::vector<T>& all) const {
    return std::span(all).subspan(first_, std::min(items_on_page_, all.size() - first_));
  }

  // For `pager.html`. False if there is only one page.
  web::Value Links() const;

 private:
  View view_;
  std::size_t items_on_page_;
  std::size_t pages_;
  std::size_t first_;
};

}  // namespace foresail
