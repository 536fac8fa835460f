foresail_library(audit
  SOURCES audit.cc examine.cc gentle_source.cc handover.cc history.cc plain_changes.cc proposal.cc saturation.cc
    scorecard.cc verdict.cc
    report/json.cc report/page.cc report/text.cc
  USES kubernetes simulation
  PRIVATE fmt::fmt Threads::Threads)

foresail_embed(foresail_audit kAuditHtml report/audit.html)
foresail_embed(foresail_audit kAuditJs report/audit.js)
