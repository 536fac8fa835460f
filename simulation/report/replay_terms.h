#pragma once

#include "simulation/replay/replay.h"
#include "web/page.h"

// What a replay's page explains, as `terms`.
namespace foresail {

web::List PolicyTerms(const Replay& replay);
web::List SettingTerms(const Replay& replay);

}  // namespace foresail
