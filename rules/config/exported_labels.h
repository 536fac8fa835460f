#pragma once

#include <map>
#include <set>
#include <string>

namespace foresail {

// The new names of those of a rule's labels that cannot be exported as they are. Each is a classic name, clear of our
// own labels, the scrape's and the rest of `names`, so that two series can never become one.
std::map<std::string, std::string> RenamedForExport(const std::set<std::string>& names);

}  // namespace foresail
