find_package(Snappy REQUIRED)

foresail_library(engine
  SOURCES count_log.cc decider.cc engine.cc evaluation.cc limits.cc live_forecast.cc past.cc pod_learner.cc
    saved_series.cc series_state.cc trail.cc
    vetting/confirmation.cc vetting/missing_terms.cc vetting/total_watch.cc vetting/usual_peak.cc vetting/vetter.cc
  USES inference io scaling series
  PRIVATE fmt::fmt Snappy::snappy)
