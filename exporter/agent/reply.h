#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace foresail {

struct PlacementSnapshot;

// An agent gives a weight as a percentage of the server's initial one, so with this one it gives the weight itself.
inline constexpr int kInitialWeight = 100;

// What HAProxy's agent check sends for one server, before a newline.
std::string AgentRequest(std::string_view group, std::string_view request_class, std::string_view instance);

// Its weight, of 256 for its whole backend; an even share if it has none. For a server that is not ours, or before the
// first evaluation, the reply is empty, and HAProxy keeps what it has.
std::string AgentReply(std::span<const std::shared_ptr<const PlacementSnapshot>> placements,
                       const std::string& request);

}  // namespace foresail
