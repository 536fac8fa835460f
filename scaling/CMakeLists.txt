find_package(Eigen3 REQUIRED)

foresail_library(scaling
  SOURCES ceiling.cc decision.cc events.cc explanation.cc proposal.cc shipped_hpa.cc steadiness.cc tuner.cc
    hpa/calculator.cc hpa/controller.cc hpa/deployment.cc
    twin/net/deployment.cc twin/net/drain.cc twin/net/markov_chain.cc twin/net/petri_net.cc twin/net/steady_state.cc
    twin/net/transient.cc
    twin/notation.cc twin/queue.cc twin/quiet_periods.cc twin/shared_goal.cc twin/sizing.cc twin/twin.cc
  USES series
  PRIVATE Eigen3::Eigen fmt::fmt Threads::Threads)
