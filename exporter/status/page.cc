#include "exporter/status/page.h"

#include <fmt/format.h>

#include "embedded/fleet.html.h"
#include "embedded/pager.html.h"
#include "embedded/status.css.h"
#include "embedded/status.html.h"
#include "embedded/status.js.h"
#include "embedded/workload.html.h"
#include "exporter/status/fleet.h"
#include "exporter/status/workload.h"

namespace foresail {

WebResponse StatusPage(const Snapshot& snapshot, const WebRequest& request) {
  const View view = View::Of(request);
  const std::optional<web::Fields> workload = view.rule.empty() ? std::nullopt : WorkloadFields(snapshot, view);
  const bool is_gone = !view.rule.empty() && !workload;
  const Shard& shard = snapshot.shard;
  web::Fields fields = workload ? *workload : FleetFields(snapshot, view);
  fields.merge(
      web::Fields{{"main.html", web::Partial(workload ? embedded::kWorkloadHtml : embedded::kFleetHtml)},
                  {"pager.html", web::Partial(embedded::kPagerHtml)},
                  {"version", FORESAIL_VERSION},
                  {"filter", view.filter},
                  {"now", web::FormatClock(snapshot.now)},
                  {"shard", web::IfAny(shard.total > 1 ? fmt::format("Shard {} of {}", shard.index, shard.total) : "")},
                  {"reload_error", web::IfAny(snapshot.reload.error)},
                  {"gone", web::IfAny(is_gone ? fmt::format("{} {}", view.rule, view.series) : "")}});
  return {is_gone ? 404 : 200, web::RenderPage(embedded::kStatusHtml, std::move(fields)), "text/html; charset=utf-8",
          "Content-Security-Policy: default-src 'self'; img-src data:\r\n"};
}

std::string StatusScript() { return fmt::format("{}{}", web::SharedScript(), embedded::kStatusJs); }

std::string StatusStyle() { return fmt::format("{}{}", web::SharedStyle(), embedded::kStatusCss); }

}  // namespace foresail
