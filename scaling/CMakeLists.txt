find_package(Eigen3 REQUIRED)

foresail_library(scaling
  SOURCES ceiling.cc decision.cc events.cc explanation.cc proposal.cc shipped_hpa.cc
    capacity/daily_peaks.cc capacity/finding.cc capacity/knee.cc capacity/knee_odds.cc
    capacity/search.cc capacity/signal_curve.cc
    guards/descent.cc guards/doubt.cc guards/hold.cc guards/incident.cc guards/relief.cc
    policies/foresail.cc policies/hybrid.cc policies/risk.cc signals/bursts.cc
    tuning/screening.cc tuning/shadow.cc tuning/tactics.cc tuning/tuner.cc
    hpa/calculator.cc hpa/controller.cc hpa/deployment.cc hpa/pods.cc
    queueing/net/deployment.cc queueing/net/drain.cc queueing/net/markov_chain.cc queueing/net/petri_net.cc queueing/net/steady_state.cc
    queueing/net/transient.cc
    queueing/notation.cc queueing/queue.cc queueing/shared_goal.cc queueing/sizing.cc queueing/twin.cc
  USES series
  PRIVATE Eigen3::Eigen fmt::fmt Threads::Threads)
