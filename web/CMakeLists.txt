foresail_library(web
  SOURCES page.cc
  USES series
  PRIVATE fmt::fmt)

foresail_embed(foresail_web kChartJs ${CHART_JS})
foresail_embed(foresail_web kChartsJs charts.js)
foresail_embed(foresail_web kPageCss page.css)
foresail_embed(foresail_web kPageHtml page.html)
foresail_embed(foresail_web kTableHtml table.html)
