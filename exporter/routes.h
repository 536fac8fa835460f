#pragma once

#include <atomic>
#include <functional>

#include "exporter/http_server.h"
#include "exporter/metrics/render.h"
#include "exporter/read/endpoint.h"
#include "rules/live/snapshot.h"

namespace foresail {

// Answers each of our routes from a snapshot. Thread-safe if its functions are.
class Routes {
 public:
  // `reload` throws InputError. Without one, /-/reload is forbidden.
  Routes(std::function<Snapshot()> snapshot, std::function<void()> reload, MoreMetrics more_metrics = {})
      : snapshot_(std::move(snapshot)), reload_(std::move(reload)), more_metrics_(std::move(more_metrics)) {}

  WebResponse Handle(const WebRequest& request);

 private:
  WebResponse Get(const WebRequest& request);
  WebResponse Ready();
  WebResponse Reload(const WebRequest& request);

  std::function<Snapshot()> snapshot_;
  std::function<void()> reload_;
  MoreMetrics more_metrics_;
  ReadEndpoint read_{snapshot_};
  std::atomic<bool> was_ready_ = false;
};

}  // namespace foresail
