foresail_library(promql
  SOURCES
    arithmetic.cc compose.cc inspect.cc lexer.cc load.cc local_expr.cc matcher.cc pod_join.cc sampling.cc
    shape.cc syntax.cc terms.cc total.cc write.cc
  USES io series
  PRIVATE PkgConfig::RE2 fmt::fmt)
