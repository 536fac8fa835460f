#include "simulation/report/page.h"

#include "audit/report/report.h"
#include "embedded/audit.html.h"
#include "embedded/audit.js.h"

namespace foresail::audit {

std::string RenderPage(const Results& results, const Price& price, std::string_view source) {
  constexpr std::ptrdiff_t kOpenAtFirst = 3;
  const auto finding_fields = [&](const Finding& finding) {
    const std::vector<std::string> sentences = Sentences(finding);
    return web::Fields{{"is_open", &finding - results.findings.data() < kOpenAtFirst},
                       {"target", finding.target().ToString()},
                       {"verdict", std::string(NameOf(finding.verdict))},
                       {"reason", sentences.front()},
                       {"remarks", web::List(sentences.begin() + 1, sentences.end())},
                       {"timeline", web::IfAny(finding.timeline.needed.empty() ? "" : finding.timeline.ToJson())}};
  };
  return RenderReport({"audit",
                       embedded::kAuditHtml,
                       embedded::kAuditJs,
                       {{"summary", web::ListOf(Summary(results, price))},
                        {"workloads", web::Table(WorkloadTable(results, price))},
                        {"findings", web::ListOf(results.findings, finding_fields)}}},
                      {std::string(source)});
}

}  // namespace foresail::audit
