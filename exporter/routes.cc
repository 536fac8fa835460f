#include "exporter/routes.h"

#include <algorithm>

#include "exporter/forecasts_json.h"
#include "exporter/metrics/render.h"
#include "exporter/status/page.h"
#include "series/error.h"

namespace foresail {

WebResponse Routes::Handle(const WebRequest& request) {
  if (request.path == "/-/reload") return Reload(request);
  if (request.path == "/api/v1/read") return read_.Handle(request);
  if (request.method != "GET" && request.method != "HEAD") {
    return {.status = 405, .body = "Use GET.\n", .more_headers = "Allow: GET, HEAD\r\n"};
  }
  return Get(request);
}

WebResponse Routes::Get(const WebRequest& request) {
  const std::string_view path = request.path;
  if (path == "/metrics")
    return {200, RenderMetrics(snapshot_(), more_metrics_), "text/plain; version=0.0.4; charset=utf-8"};
  if (path == "/api/v1/forecasts")
    return {200, RenderForecasts(snapshot_(), request.Parameter("rule")), "application/json"};
  if (path == "/") return StatusPage(snapshot_(), request);
  if (path == "/-/healthy") return {200, "Foresail is healthy.\n"};
  if (path == "/-/ready") return Ready();
  if (path == "/static/status.js") return {200, StatusScript(), "text/javascript; charset=utf-8"};
  if (path == "/static/status.css") return {200, StatusStyle(), "text/css; charset=utf-8"};
  return {404, "There is no such page. Try / or /metrics.\n"};
}

// Once ready, always ready: a rule added by a reload must not take the others out of service.
WebResponse Routes::Ready() {
  const Snapshot snapshot = snapshot_();
  if (std::all_of(snapshot.rules.begin(), snapshot.rules.end(), [](const auto& rule) { return rule->settled; })) {
    was_ready_ = true;
  }
  return was_ready_ ? WebResponse{200, "Foresail is ready.\n"} : WebResponse{503, "Foresail is reading history.\n"};
}

WebResponse Routes::Reload(const WebRequest& request) {
  if (!reload_) return {403, "Start Foresail with --web.enable-lifecycle to reload by HTTP, or send it SIGHUP.\n"};
  if (request.method != "POST" && request.method != "PUT") {
    return {.status = 405, .body = "Use POST.\n", .more_headers = "Allow: POST, PUT\r\n"};
  }
  try {
    reload_();
    return {200, "Reloaded.\n"};
  } catch (const InputError& error) {
    return {500, "The reload failed, and the old rules run on: " + std::string(error.what()) + "\n"};
  }
}

}  // namespace foresail
