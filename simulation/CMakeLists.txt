foresail_library(simulation
  SOURCES backtest.cc doubts.cc recording.cc verdict.cc
    replay/advice.cc replay/replay.cc replay/sweep.cc replay/trial.cc
    report/backtest_page.cc report/backtest_results.cc report/page.cc report/replay_page.cc report/replay_results.cc
    report/replay_terms.cc report/timeline.cc
  USES engine io series web
  PRIVATE fmt::fmt)

foresail_embed(foresail_simulation kReportHtml report/report.html)
foresail_embed(foresail_simulation kSpellsHtml report/spells.html)
foresail_embed(foresail_simulation kTermsHtml report/terms.html)
foresail_embed(foresail_simulation kReportCss report/report.css)
foresail_embed(foresail_simulation kReportJs report/zoom.js report/timeline.js)
foresail_embed(foresail_simulation kBacktestHtml report/backtest.html)
foresail_embed(foresail_simulation kBacktestJs report/backtest.js)
foresail_embed(foresail_simulation kReplayHtml report/replay.html)
foresail_embed(foresail_simulation kReplayJs report/replay.js)
