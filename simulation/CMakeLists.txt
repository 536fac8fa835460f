foresail_library(simulation
  SOURCES backtest.cc doubts.cc recording.cc verdict.cc
    replay/advice.cc replay/replay.cc replay/sweep.cc replay/trial.cc
    report/backtest_page.cc report/backtest_results.cc report/page.cc report/replay_page.cc report/replay_results.cc
  USES engine io series
  PRIVATE fmt::fmt)

foresail_embed(foresail_simulation kChartJs ${CHART_JS})
foresail_embed(foresail_simulation kReportJs ../web/charts.js report/zoom.js report/backtest.js report/replay.js)
foresail_embed(foresail_simulation kReportCss ../web/page.css report/report.css)
